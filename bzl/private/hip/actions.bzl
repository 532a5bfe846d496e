"""The actions that compile HIP. Each is one step of rocm_config's driver, which knows the compiler's flags.

Each function takes a compilation, which compilation.bzl describes. A source may be a directory of
generated sources, and then its code objects and bitcode are directories too.
"""

def _run(compilation, mnemonic, step, arguments, inputs, output, message, more_outputs = [], unused = None):
    compilation.actions.run(
        arguments = ["--hip-step=" + step] + arguments + ["-o", output.path],
        executable = compilation.toolchain.driver,
        inputs = inputs,
        mnemonic = mnemonic,
        outputs = [output] + more_outputs + ([unused] if unused else []),
        progress_message = message,
        tools = compilation.toolchain.files,
        unused_inputs_list = unused,
        use_default_shell_env = True,
    )
    return output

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

def _compile(compilation, mnemonic, step, source, name, targets, mode, purpose = "", binary = None):
    """Declares one compile. The options of a pass that it does not run stay out of its key."""
    path = _source_dir(compilation, source) + "/" + name
    unused = _output(compilation, path + ".unused")
    output = _output(compilation, path, source.is_directory)
    arguments = [
        "--hip-unit={} in {}".format(source.short_path, compilation.label) + ("" if compilation.name == compilation.label.name else " as " + compilation.name),
        "--hip-unused=" + unused.path,
    ] + compilation.driver_options
    notes = []
    if step != "host":
        arguments += _each("--hip-device-default=", compilation.device_defaults) + _each("--hip-device-copt=", compilation.device_copts)
    if step != "device":
        arguments += _each("--hip-host-copt=", compilation.host_copts)
        if compilation.gcov_notes != None and not source.is_directory:
            notes.append(_output(compilation, path.removesuffix(".o") + ".gcno"))
            compilation.gcov_notes.extend(notes)
            arguments.append("--hip-gcov-notes=" + notes[0].path)
    if binary:
        arguments.append("--hip-binary=" + binary.path)
    arguments += [compilation.flags] + _each("--offload-arch=", targets) + mode + [source.path]
    inputs = depset([source] + ([binary] if binary else []), transitive = [compilation.inputs])
    return _run(compilation, mnemonic, step, arguments, inputs, output, "Compiling {}{}".format(source.short_path, purpose), notes, unused)

def _object_name(source):
    """An archive's members have no directories, so a linker's message tells the source only by this name."""
    return (source.basename.rpartition(".")[0] or source.basename) + ".o"

def _compile_object(compilation, mnemonic, step, source, mode, purpose = "", binary = None):
    """Bazel links a directory of objects as an archive, whatever alwayslink says, so they are joined into one."""
    name = _object_name(source)
    if not source.is_directory or compilation.rdc and step == "whole":  # the device link joins those
        return _compile(compilation, mnemonic, step, source, name, compilation.targets, mode, purpose, binary)
    objects = _compile(compilation, mnemonic, step, source, "each_" + name, compilation.targets, mode, purpose, binary)
    arguments = ["--hip-options=" + compilation.host_options.path, _operands(compilation, [objects])]
    output = compilation.actions.declare_file(name, sibling = objects)
    return _run(compilation, "HipJoinObjects", "join", arguments, [objects, compilation.host_options], output, "Joining the objects of " + source.short_path)

def compile_device(compilation, source, target):
    """Compiles a source for one target, to a code object or to relocatable bitcode. Nothing in the action depends on the other targets."""
    name = file_name(target) + (".bc" if compilation.rdc else ".hsaco")
    return _compile(compilation, "HipDeviceCompile", "device", source, name, [target], ["-c"], " for " + target)

def compile_assembly(compilation, source, target):
    """Compiles a source for one target, as far as assembly."""
    return _compile(compilation, "HipDeviceAssembly", "device", source, file_name(target) + ".s", [target], ["-S"], " to assembly for " + target)

def compile_host(compilation, source, binary = None):
    """Compiles a source's host code, around its bundle if it has one."""
    return _compile_object(compilation, "HipHostCompile", "host", source, ["-c"], " for the host", binary)

def compile_all_targets(compilation, source):
    """Compiles a source for the host and every target, in one call."""
    return _compile_object(compilation, "HipCompile", "whole", source, compilation.bundle_flags + ["-c"])

def bundle(compilation, code_objects):
    """Joins one code object for each target, in a file beside them."""
    arguments = [word for target, file in code_objects.items() for word in ["--offload-arch=" + target, file.path]]
    output = compilation.actions.declare_file("bundle.hipfb", sibling = code_objects.values()[0])
    return _run(compilation, "HipBundle", "bundle", compilation.bundle_flags + arguments, code_objects.values(), output, "Bundling %{output}")

def _operands(compilation, files):
    return compilation.actions.args().use_param_file("@%s").set_param_file_format("shell").add_all(files)

def link_device(compilation, target, bitcode, options, assembly = False):
    """Generates one target's code from a depset of relocatable bitcode."""
    arguments = _each("--hip-device-copt=", options) + ["--offload-arch=" + target] + (["-S"] if assembly else []) + [_operands(compilation, bitcode)]
    output = _output(compilation, "_linked/" + file_name(target) + (".s" if assembly else ".hsaco"))
    return _run(compilation, "HipDeviceLink", "link", arguments, bitcode, output, "Linking the device code of %{label} for " + target)

def embed(compilation, binary, host_objects):
    """Makes the object through which a depset of host objects finds the linked device code."""
    arguments = ["--hip-binary=" + binary.path, "--hip-options=" + compilation.host_options.path, _operands(compilation, host_objects)]
    inputs = depset([binary, compilation.host_options], transitive = [host_objects])
    return _run(compilation, "HipEmbed", "embed", arguments, inputs, _output(compilation, "_linked/device_link.o"), "Embedding the device code of %{label}")

def link_all_targets(compilation, objects, options):
    """Links a depset of objects that hold relocatable bitcode into one plain object, in one call."""
    arguments = _each("--hip-device-copt=", options) + compilation.bundle_flags + _each("--offload-arch=", compilation.targets) + [_operands(compilation, objects)]
    return _run(compilation, "HipDeviceLink", "merge", arguments, objects, _output(compilation, "_linked/device_link.o"), "Linking the device code of %{label}")

def check_prebuilt(compilation, files):
    """Refuses those of a depset of archives and objects that hold relocatable device code, which no device link would see."""
    output = _output(compilation, "_linked/prebuilt.checked")
    return _run(compilation, "HipCheckPrebuilt", "check-prebuilt", [_operands(compilation, files)], files, output, "Checking the prebuilt libraries of %{label}")
