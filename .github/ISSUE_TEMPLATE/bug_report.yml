name: Bug report
description: A build fails, or rocm_config gets your machine wrong.
body:
  - type: textarea
    id: problem
    attributes:
      label: What happened
      description: Give the command, its whole output, and what you expected. For a build, add the target and the lines that configure ROCm.
    validations:
      required: true
  - type: textarea
    id: snapshot
    attributes:
      label: Snapshot
      description: |
        A snapshot is one text file with all that `rocm_config` reads from your machine, so that the problem can be replayed without it.
        Run one of these, with the variables that your build passes in `--repo_env`, and attach `machine.txt` here:

        ```sh
        rocm_config snapshot > machine.txt
        bazel run @rules_rocm//bzl:rocm_config -- snapshot > machine.txt
        ```

        It works on a broken machine too. User names, the host name and GPU serial numbers are replaced, but other words in paths stay,
        so read the file first. `docs/troubleshooting.md` lists what it holds. If you cannot share one, say so and paste the output of `rocm_config doctor`.
    validations:
      required: true
  - type: input
    id: versions
    attributes:
      label: Versions
      description: The versions of rules_rocm and Bazel, and whether you use Bzlmod or WORKSPACE.
    validations:
      required: true
