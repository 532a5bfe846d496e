"""The actions that run once for each configuration."""

load(":private/actions/core.bzl", "add_each", "add_file", "add_switch", "new_arguments", "present", "run_action")

visibility("private")

def hash_files(actions, tools, subject, output, links, inputs, links_directories, host = None):
    """Hashes files that are no inputs. fingerprint.bzl has the reasons.

    Args:
      actions: ctx.actions.
      tools: a struct of the Files `action` and `settings`.
      subject: "compiler", "toolkit" or "system".
      output: the File for the hash.
      links: the directory for links to the hashed files.
      inputs: a depset of the files that the compilers need to run.
      links_directories: whether Bazel follows a link to a directory in an output.
      host: for "system", a struct of `command`, from host_compile_command, `include_dirs` and `listing`.
    """
    args = new_arguments(actions, "hash-" + subject, output)
    add_file(args, "settings", tools.settings)
    add_file(args, "links", links)
    add_switch(args, "link-directories", links_directories)
    if host:
        args.add(host.listing, format = "--listing=%s")
        add_each(args, "include-dir", host.include_dirs)
        _add_host_command(args, host.command)
    run_action(
        actions,
        tools,
        args,
        [output, links],
        depset([tools.settings], transitive = [inputs]),
        execution_requirements = {"no-cache": "1"},  # The key of this action lacks the hashed files, so a cached result could be stale.
        mnemonic = "HipFingerprint",
        progress_message = "Hashing " + {
            "compiler": "clang",
            "system": "the host compiler and the system headers",
            "toolkit": "the device libraries and the compilers' headers",
        }[subject],
    )

def _add_host_command(args, command):
    args.add(command.compiler, format = "--host-compiler=%s")
    add_each(args, "host-env", command.environment)
    args.add("--").add_all(command.arguments)

def hash_headers(actions, toolchain, output, headers, use_worker):
    """Hashes ROCm's headers.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the File for the hash.
      headers: a depset of Files.
      use_worker: whether a worker may run the action.

    Returns:
      output.
    """
    args = new_arguments(actions, "hash-headers", output)
    args.add("--").add_all(headers)
    pool = "Hip" if use_worker else None
    return run_action(actions, toolchain, args, [output], headers, pool, mnemonic = "HipHeaderDigest", progress_message = "Hashing ROCm's headers")

def translate(actions, toolchain, output, command, inputs, builtins = None):
    """Probes both compilers, and translates the C++ toolchain's options for clang's host and device passes.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the File for the translated options.
      command: the result of host_compile_command.
      inputs: a depset of the C++ toolchain's files and their fingerprint.
      builtins: a File to copy compiler-rt's builtins archive to, or None.

    Returns:
      output.
    """
    args = new_arguments(actions, "translate", output)
    add_file(args, "settings", toolchain.settings)
    add_file(args, "builtins", builtins)
    _add_host_command(args, command)
    return run_action(
        actions,
        toolchain,
        args,
        present(output, builtins),
        depset(transitive = [inputs, toolchain.files]),
        mnemonic = "HipHostOptions",
        progress_message = "Translating the C++ toolchain's options for HIP",
    )

def probe_bundle(actions, toolchain, output, translation):
    """Learns how clang lays out an offload bundle.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the File for the layout.
      translation: the result of translate.

    Returns:
      output.
    """
    args = new_arguments(actions, "probe-bundle", output)
    add_file(args, "settings", toolchain.settings)
    add_file(args, "translation", translation)
    inputs = depset([translation], transitive = [toolchain.files])
    return run_action(actions, toolchain, args, [output], inputs, mnemonic = "HipBundleLayout", progress_message = "Reading clang's offload bundles")

def write_cuda_headers(actions, toolchain, output, library, arch, rocm_headers):
    """Derives the headers of one of CUDA's libraries.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the directory to write.
      library: a key of CUDA_LIBRARIES.
      arch: the compute capability, such as 61.
      rocm_headers: the Files that they are derived from.
    """
    args = new_arguments(actions, "cuda-headers", output)
    args.add(library, format = "--library=%s")
    args.add(arch, format = "--arch=%s")
    args.add("--").add_all(rocm_headers)
    run_action(actions, toolchain, args, [output], rocm_headers, mnemonic = "HipCudaHeaders", progress_message = "Deriving the headers of " + library)

def check_runtime(actions, tools, output, library, major):
    """Copies the user's HIP runtime, unless it is of another major version.

    Args:
      actions: ctx.actions.
      tools: a struct of the File `action`.
      output: the File for the copy.
      library: the runtime's File.
      major: the major version of the toolkit's HIP.
    """
    args = new_arguments(actions, "check-runtime", output)
    add_file(args, "library", library)
    args.add(major, format = "--major=%s")
    run_action(actions, tools, args, [output], [library], mnemonic = "HipCheckRuntime", progress_message = "Checking " + library.short_path)
