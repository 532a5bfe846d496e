"""Declares actions that run rocm_config's compiler driver."""

visibility("private")

def driver_arguments(actions, step):
    """Returns new Args for one --hip-step of the driver. Add the driver's --hip options before any option of clang."""

    # From the bytes of this non-ASCII letter, the driver sees whether Bazel encoded the arguments as UTF-8 twice, as Bazel 6 does for a worker.
    return actions.args().set_param_file_format("shell").add("--hip-step=" + step).add("--hip-encoding=é")

def run_driver(actions, toolchain, arguments, output, use_worker, more_outputs = [], execution_requirements = {}, **kwargs):
    """Declares an action that runs the driver.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      arguments: the result of driver_arguments.
      output: the File to pass as -o.
      use_worker: whether a persistent worker may run the action.
      more_outputs: the action's other outputs.
      execution_requirements: as in ctx.actions.run.
      **kwargs: the other arguments of ctx.actions.run.

    Returns:
      output.
    """
    if use_worker:
        execution_requirements = execution_requirements | {
            "requires-worker-protocol": "json",
            "supports-workers": "1",
            "worker-key-mnemonic": "Hip{}".format(hash(output.path) % toolchain.worker_pools),
        }
    actions.run(
        # A worker requires a param file. It also keeps non-ASCII bytes, which Bazel up to 7 turns into "?" on a command line without a Latin-1 locale.
        arguments = [arguments.add("-o", output.path).use_param_file("@%s", use_always = True)],
        executable = toolchain.driver,
        execution_requirements = execution_requirements,
        outputs = [output] + more_outputs,
        tools = toolchain.files,
        use_default_shell_env = True,
        **kwargs
    )
    return output
