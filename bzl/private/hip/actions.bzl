"""The actions that compile HIP. Each is one step of rocm_config's driver, which knows the compiler's flags.

Each function takes a compilation, which compilation.bzl describes. A source may be a directory of
generated sources, and then its code objects and bitcode are directories too.
"""

load(":private/hip/step.bzl", "run_step", "step_arguments")

# Stands for the host's pass where a GPU target is expected.
HOST = "host"

def _run(compilation, mnemonic, step, arguments, inputs, output, message, files = [], use_worker = False):
    """Declares a step that reads no source. files, a list or a depset, follow its other arguments."""
    return run_step(
        compilation.actions,
        compilation.toolchain,
        step_arguments(compilation.actions, step).add_all(arguments).add_all(files),
        output,
        inputs = inputs,
        mnemonic = mnemonic,
        progress_message = message,
        use_worker = use_worker and compilation.shortcuts.worker,
    )

def _output(compilation, name, is_directory = False):
    declare = compilation.actions.declare_directory if is_directory else compilation.actions.declare_file
    return declare("_hip/{}/{}".format(compilation.name, name))

def file_name(target):
    """Returns a target ID in a form that can be part of a file's name."""
    return target.replace(":", "_")

def _each(option, values):
    return [option + value for value in values]

def _source_dir(compilation, source):
    return source.short_path.removeprefix("../").removeprefix(compilation.label.package + "/")

def _rule_options(compilation, passes):
    """The options of a pass that an action does not run stay out of its key."""
    options = ["--hip-options=" + compilation.host_options.path] + _each("--hip-copt=", [option for option in compilation.copts if option != "--offload-compress"])
    if passes != "host":
        options += _each("--hip-device-default=", compilation.device_defaults) + _each("--hip-device-copt=", compilation.device_copts)
    if passes != "device":
        options += _each("--hip-host-copt=", compilation.host_copts)
    return options

def _run_preprocessor(compilation, step, driver_options, operands, inputs, output, precompiled, use_worker = True, more_outputs = [], **kwargs):
    """Declares a step that reads headers."""
    unused = compilation.actions.declare_file(output.basename + ".unused", sibling = output)
    context = compilation.context
    arguments = step_arguments(compilation.actions, step).add_all(driver_options).add_all(compilation.header_checks).add(unused, format = "--hip-unused=%s")
    if precompiled:
        arguments.add(precompiled.file, format = "--hip-precompiled=%s")
    arguments.add_all(compilation.defines, format_each = "-D%s")
    arguments.add_all(context.quote_includes, before_each = "-iquote")
    arguments.add_all(context.includes, format_each = "-I%s")
    arguments.add_all(compilation.system_includes, before_each = "-isystem")
    return run_step(
        compilation.actions,
        compilation.toolchain,
        arguments.add_all(compilation.flags).add_all(operands),
        output,
        inputs = depset(inputs + (precompiled.inputs if precompiled else []), transitive = [compilation.inputs]),
        more_outputs = more_outputs + [unused],
        unused_inputs_list = unused,
        use_worker = use_worker and compilation.shortcuts.worker,
        **kwargs
    )

def _header_option(compilation):
    return ["--hip-header=" + compilation.header.path] if compilation.header else []

def precompile(compilation, target, base = None, with_header = False, is_shared = False):
    """Precompiles what a pass reads before the source.

    Args:
      compilation: what the action needs.
      target: a GPU target, or HOST.
      base: an earlier result, which is reused or extended if it fits.
      with_header: whether to include the rule's precompiled_header.
      is_shared: whether many libraries use it. Any other is too large for a remote cache to pay.

    Returns:
      A struct of the file, and of the inputs that a compile needs to use it.
    """
    passes = "host" if target == HOST else "device"
    output = _output(compilation, "_precompiled/{}{}.pch".format(file_name(target), ".header" if with_header else ""))
    manifest = compilation.actions.declare_file(output.basename + ".json", sibling = output)
    _run_preprocessor(
        compilation,
        "precompile",
        ["--hip-pass=" + passes] + _rule_options(compilation, passes) + (_header_option(compilation) if with_header else []),
        [] if target == HOST else ["--offload-arch=" + target],
        [],
        output,
        base,
        execution_requirements = {} if is_shared else {"no-remote-cache": "1"},
        mnemonic = "HipPrecompile",
        more_outputs = [manifest],
        progress_message = "Precompiling {} for {}".format(compilation.header.short_path if with_header else "hip_runtime.h", "the host" if target == HOST else target),
    )
    return struct(file = output, inputs = [output, manifest] + (base.inputs if base else []))

def _compile(compilation, mnemonic, step, source, name, targets, mode, purpose = "", options = [], binary = None):
    """Declares one compile. options are the driver's, and mode clang's."""
    output = _output(compilation, _source_dir(compilation, source) + "/" + name, source.is_directory)
    unit = "{} in {}".format(source.short_path, compilation.owner) + ("" if compilation.name == compilation.label.name else " as " + compilation.name)
    options = ["--hip-unit=" + unit] + options + _rule_options(compilation, step) + _header_option(compilation)
    notes = []
    if step != "device" and compilation.gcov_notes != None and not source.is_directory:
        notes.append(compilation.actions.declare_file(name.removesuffix(".o") + ".gcno", sibling = output))
        compilation.gcov_notes.extend(notes)
        options.append("--hip-gcov-notes=" + notes[0].path)
    return _run_preprocessor(
        compilation,
        step,
        options + (["--hip-binary=" + binary.path] if binary else []),
        _each("--offload-arch=", targets) + mode + [source.path],
        [source] + ([binary] if binary else []),
        output,
        None if step == "whole" else compilation.precompiled.get(HOST if step == "host" else targets[0]),
        mnemonic = mnemonic,
        more_outputs = notes,
        progress_message = "Compiling {}{}".format(source.short_path, purpose),
        use_worker = not source.is_directory,  # a worker is not told of an empty one
    )

def _object_name(source):
    """An archive's members have no directories, so a linker's message tells the source only by this name."""
    return (source.basename.rpartition(".")[0] or source.basename) + ".o"

def _compile_object(compilation, mnemonic, step, source, targets, mode, purpose = "", binary = None):
    """Bazel links a directory of objects as an archive, whatever alwayslink says, so they are joined into one."""
    name = _object_name(source)
    if not source.is_directory or compilation.rdc and step == "whole":  # the device link joins those
        return _compile(compilation, mnemonic, step, source, name, targets, mode, purpose, binary = binary)
    objects = _compile(compilation, mnemonic, step, source, "each_" + name, targets, mode, purpose, binary = binary)
    output = compilation.actions.declare_file(name, sibling = objects)
    options = ["--hip-options=" + compilation.host_options.path]
    return _run(compilation, "HipJoinObjects", "join", options, [objects, compilation.host_options], output, "Joining the objects of " + source.short_path, [objects])

def compile_device(compilation, source, target):
    """Compiles a source for one target. Nothing in the actions depends on the other targets.

    Args:
      compilation: what the actions need.
      source: the source.
      target: the GPU target.

    Returns:
      The code object, or with rdc the bitcode.
    """
    name, purpose = file_name(target), " for " + target
    if compilation.rdc or source.is_directory or not compilation.shortcuts.staged_compile:
        return _compile(compilation, "HipDeviceCompile", "device", source, name + (".bc" if compilation.rdc else ".hsaco"), [target], ["-c"], purpose)
    bitcode = _compile(compilation, "HipDeviceCompile", "device", source, name + ".unoptimized", [target], ["-c"], purpose, ["--hip-staged=1"])
    return _run(
        compilation,
        "HipDeviceCodegen",
        "codegen",
        _rule_options(compilation, "device") + ["--offload-arch=" + target, bitcode.path],
        [bitcode, compilation.host_options] + compilation.additional_inputs,
        compilation.actions.declare_file(name + ".hsaco", sibling = bitcode),
        "Generating the code of " + source.short_path + purpose,
        use_worker = True,
    )

def compile_assembly(compilation, source, target):
    """Compiles a source for one target, as far as assembly."""
    return _compile(compilation, "HipDeviceAssembly", "device", source, file_name(target) + ".s", [target], ["-S"], " to assembly for " + target)

def compile_host(compilation, source, binary = None):
    """Compiles a source's host code, around its bundle if it has one. The action depends on no GPU target."""
    return _compile_object(compilation, "HipHostCompile", "host", source, [], ["-c"], " for the host", binary)

def compile_host_and_attach(compilation, source, code_objects):
    """Compiles a source's host code without waiting for its code objects, and then puts their bundle into the object.

    Args:
      compilation: what the actions need.
      source: the source.
      code_objects: its code object for each GPU target.

    Returns:
      The object.
    """
    host = _compile(compilation, "HipHostCompile", "host", source, "host_" + _object_name(source), [], ["-c"], " for the host", ["--hip-placeholder=1"])
    arguments = ["--hip-object=" + host.path] + _bundle_arguments(compilation, code_objects)
    output = compilation.actions.declare_file(_object_name(source), sibling = host)
    return _run(compilation, "HipBundle", "attach", arguments, [host] + code_objects.values(), output, "Bundling the device code of " + source.short_path, use_worker = True)

def _for_all(compilation):
    return " ({})".format(", ".join(compilation.targets)) if compilation.targets else ""

def compile_all_targets(compilation, source):
    """Compiles a source for the host and every target, in one call."""
    return _compile_object(compilation, "HipCompile", "whole", source, compilation.targets, compilation.bundle_flags + ["-c"], _for_all(compilation))

def compile_bundle(compilation, source, output):
    """Compiles a source's device code for every target, in one call."""
    bundled = _compile(compilation, "HipCompile", "whole", source, "device.hipfb", compilation.targets, compilation.bundle_flags + ["--cuda-device-only", "-c"], _for_all(compilation))
    compilation.actions.symlink(output = output, target_file = bundled)

def _bundle_arguments(compilation, code_objects):
    return compilation.bundle_flags + [word for target, file in code_objects.items() for word in ["--offload-arch=" + target, file.path]]

def bundle(compilation, code_objects, output = None):
    """Joins one code object for each target, by default in a file beside them."""
    output = output or compilation.actions.declare_file("bundle.hipfb", sibling = code_objects.values()[0])
    return _run(compilation, "HipBundle", "bundle", _bundle_arguments(compilation, code_objects), code_objects.values(), output, "Bundling the device code of " + compilation.owner)

def link_device(compilation, target, bitcode, options, assembly = False):
    """Generates one target's code from a depset of relocatable bitcode."""
    arguments = _each("--hip-device-copt=", options) + ["--offload-arch=" + target] + (["-S"] if assembly else [])
    output = _output(compilation, "_linked/" + file_name(target) + (".s" if assembly else ".hsaco"))
    return _run(compilation, "HipDeviceLink", "link", arguments, bitcode, output, "Linking the device code of {} for {}".format(compilation.owner, target), bitcode)

def embed(compilation, binary, host_objects):
    """Makes the object through which a depset of host objects finds the linked device code."""
    arguments = ["--hip-binary=" + binary.path, "--hip-options=" + compilation.host_options.path]
    inputs = depset([binary, compilation.host_options], transitive = [host_objects])
    return _run(compilation, "HipEmbed", "embed", arguments, inputs, _output(compilation, "_linked/device_link.o"), "Embedding the device code of " + compilation.owner, host_objects)

def link_all_targets(compilation, objects, options):
    """Links a depset of objects that hold relocatable bitcode into one plain object, in one call."""
    arguments = _each("--hip-device-copt=", options) + compilation.bundle_flags + _each("--offload-arch=", compilation.targets)
    return _run(compilation, "HipDeviceLink", "merge", arguments, objects, _output(compilation, "_linked/device_link.o"), "Linking the device code of " + compilation.owner, objects)

def check_prebuilt(compilation, files):
    """Refuses those of a depset of archives and objects that hold relocatable device code, which no device link would see."""
    output = _output(compilation, "_linked/prebuilt.checked")
    return _run(compilation, "HipCheckPrebuilt", "check-prebuilt", [], files, output, "Checking the prebuilt libraries of " + compilation.owner, files)
