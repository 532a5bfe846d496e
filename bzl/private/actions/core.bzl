"""What all calls of rocm_action share. No file outside this directory spells its verbs or flags.

internal/actions/hip says what each verb does. A `compilation` is the result of new_compilation.
"""

visibility("private")

# Stands for the host where a GPU target is expected.
HOST = "host"

def target_file_name(target):
    """Returns a target ID without ":", for the name of a file or of an output group."""
    return target.replace(":", "_")

def new_arguments(actions, verb, output):
    """Starts a call. A worker needs a param file, and so do non-ASCII bytes, which Bazel up to 7 may turn into "?" on a command line.

    Args:
      actions: ctx.actions.
      verb: the verb.
      output: the File of its main output.

    Returns:
      An Args.
    """
    args = actions.args().set_param_file_format("shell").use_param_file("@%s", use_always = True)
    args.add(verb)
    args.add("--encoding=é")
    add_file(args, "output", output)
    return args

def add_file(args, flag, file):
    """Adds a flag that names a file or a directory, unless that is None."""
    if file:
        args.add(file.path, format = "--" + flag + "=%s")

def add_each(args, flag, values):
    args.add_all(values, format_each = "--" + flag + "=%s", expand_directories = False)

def add_switch(args, flag, is_on):
    if is_on:
        args.add("--" + flag)

def present(*files):
    return [file for file in files if file]

def run_action(actions, tools, args, outputs, inputs, pool = None, execution_requirements = {}, use_default_shell_env = True, **kwargs):
    """Declares an action.

    Args:
      actions: ctx.actions.
      tools: a struct with the File `action`.
      args: the result of new_arguments.
      outputs: a list of Files.
      inputs: a list or a depset of Files.
      pool: the name of the workers that may run it, or None.
      execution_requirements: as for actions.run.
      use_default_shell_env: as for actions.run.
      **kwargs: as for actions.run.

    Returns:
      The first output.
    """
    if pool:
        execution_requirements = execution_requirements | {
            "supports-workers": "1",
            "worker-key-mnemonic": pool,
        }
    actions.run(
        arguments = [args],
        executable = tools.action,
        execution_requirements = execution_requirements,
        inputs = inputs,
        outputs = outputs,
        use_default_shell_env = use_default_shell_env,
        **kwargs
    )
    return outputs[0]

def declare_output(compilation, name, is_directory = False):
    declare = compilation.actions.declare_directory if is_directory else compilation.actions.declare_file
    return declare(compilation.output_dir + "/" + name)

def start_call(compilation, verb, output):
    args = new_arguments(compilation.actions, verb, output)
    add_file(args, "settings", compilation.toolchain.settings)
    return args

def add_request(args, compilation, targets, side = None):
    """Adds the rule's options.

    Args:
      args: the Args.
      compilation: the compilation.
      targets: the GPU targets of the call.
      side: HOST or "device", to keep the other side's options out of the action's key; or None.
    """
    add_file(args, "translation", compilation.translation)
    add_file(args, "header", compilation.precompiled_header)
    add_each(args, "target", targets)
    add_each(args, "copt", compilation.copts)
    add_each(args, "host-copt", compilation.host_copts if side != "device" else [])
    add_each(args, "device-copt", compilation.device_copts if side != HOST else [])
    if side == "device":
        add_each(args, "device-copt", compilation.target_copts.get(targets[0], []))
    elif not side and compilation.target_copts:
        args.add(json.encode(compilation.target_copts), format = "--target-copts=%s")
    add_switch(args, "cuda", compilation.cuda)
    add_switch(args, "optimise", compilation.optimises)
    add_switch(args, "rdc", compilation.rdc)
    add_switch(args, "compress", compilation.compress and not side)

def add_clang_arguments(args, compilation):
    """Ends a request with the macros and include directories.

    Args:
      args: the Args.
      compilation: the compilation.
    """
    args.add("--")
    args.add_all(compilation.defines, format_each = "-D%s")
    args.add_all(compilation.context.quote_includes, before_each = "-iquote")
    args.add_all(compilation.context.includes, format_each = "-I%s")
    args.add_all(compilation.system_includes, before_each = "-isystem")
    args.add_all(compilation.module_flags)

def worker_pool(compilation, source = None, name = "Hip"):
    """Bazel does not tell a worker about an input directory that is empty."""
    return name if compilation.speed_features.worker and not (source and source.file.is_directory) else None

def run_without_headers(compilation, args, outputs, inputs, pool = None, **kwargs):
    all_inputs = depset([compilation.translation], transitive = [inputs, compilation.toolchain.files])
    return run_action(compilation.actions, compilation.toolchain, args, outputs, all_inputs, pool, **kwargs)

def for_target(target):
    return " for " + ("the host" if target == HOST else target)
