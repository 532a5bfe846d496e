"""Declares an action that is one step of rocm_config's driver."""

def step_arguments(actions, step):
    """Returns the Args of a step. The driver's own options must be added before any other."""

    # The letter shows the driver whether Bazel encoded the arguments twice, as Bazel 6 does for a worker.
    return actions.args().set_param_file_format("shell").add("--hip-step=" + step).add("--hip-encoding=é")

def run_step(actions, toolchain, arguments, output, use_worker, more_outputs = [], execution_requirements = {}, **kwargs):
    """Declares the action.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      arguments: the result of step_arguments.
      output: the file of -o.
      use_worker: whether a persistent worker may run it.
      more_outputs: its other outputs.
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
        # A worker needs the file. And without a Latin-1 locale, Bazel up to 7 hands a program "?" for each byte that is not ASCII.
        arguments = [arguments.add("-o", output.path).use_param_file("@%s", use_always = True)],
        executable = toolchain.driver,
        execution_requirements = execution_requirements,
        outputs = [output] + more_outputs,
        tools = toolchain.files,
        use_default_shell_env = True,
        **kwargs
    )
    return output
