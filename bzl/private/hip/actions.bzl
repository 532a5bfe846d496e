"""The actions that compile and device-link HIP.

Each action runs rocm_config's driver with --hip-step=NAME, and the driver turns that into clang's command line.
Each function takes a compilation, which new_compilation describes. A source may be a directory of
generated sources. Its code objects and its bitcode are then directories too.
"""

load(":private/hip/driver.bzl", "driver_arguments", "run_driver")

visibility("private")

# Stands for the host where a GPU target is expected.
HOST = "host"

def _run_without_sources(compilation, mnemonic, step, arguments, inputs, output, message, files = [], use_worker = False):
    """Declares an action that reads no source or header. files, a list or a depset, follow the other arguments."""
    return run_driver(
        compilation.actions,
        compilation.toolchain,
        driver_arguments(compilation.actions, step).add_all(arguments).add_all(files),
        output,
        inputs = inputs,
        mnemonic = mnemonic,
        progress_message = message,
        use_worker = use_worker and compilation.speed_features.worker,
    )

def _declare_output(compilation, name, is_directory = False):
    declare = compilation.actions.declare_directory if is_directory else compilation.actions.declare_file
    return declare("_hip/{}/{}".format(compilation.name, name))

def target_file_name(target):
    """Returns a target ID without ":", for the name of a file or of an output group."""
    return target.replace(":", "_")

def _prefixed(option, values):
    return [option + value for value in values]

def _output_dir_of(compilation, source):
    """Returns the directory for a source's outputs, which keeps two sources of the same base name apart."""
    return source.short_path.removeprefix("../").removeprefix(compilation.label.package + "/")

def _copt_arguments(compilation, side):
    """Returns the rule's options for the "host" or the "device" side, or for both. Those of the other side stay out of the action's key."""
    options = ["--hip-options=" + compilation.host_options.path] + _prefixed("--hip-copt=", [option for option in compilation.copts if option != "--offload-compress"])
    if side != "host":
        options += _prefixed("--hip-device-default=", compilation.device_defaults) + _prefixed("--hip-device-copt=", compilation.device_copts)
    if side != "device":
        options += _prefixed("--hip-host-copt=", compilation.host_copts)
    return options

def _run_with_headers(compilation, step, driver_options, clang_arguments, inputs, output, precompiled, use_worker = True, more_outputs = [], **kwargs):
    """Declares an action that runs the preprocessor. It reports the headers that it did not read, so that a change of those does not run it again."""
    unused = compilation.actions.declare_file(output.basename + ".unused", sibling = output)
    context = compilation.context
    arguments = driver_arguments(compilation.actions, step).add_all(driver_options).add_all(compilation.header_check_arguments).add(unused, format = "--hip-unused=%s")
    if precompiled:
        arguments.add(precompiled.file, format = "--hip-precompiled=%s")
    arguments.add_all(compilation.defines, format_each = "-D%s")
    arguments.add_all(context.quote_includes, before_each = "-iquote")
    arguments.add_all(context.includes, format_each = "-I%s")
    arguments.add_all(compilation.system_includes, before_each = "-isystem")
    return run_driver(
        compilation.actions,
        compilation.toolchain,
        arguments.add_all(compilation.clang_flags).add_all(clang_arguments),
        output,
        inputs = depset(inputs + (precompiled.inputs if precompiled else []), transitive = [compilation.inputs]),
        more_outputs = more_outputs + [unused],
        unused_inputs_list = unused,
        use_worker = use_worker and compilation.speed_features.worker,
        **kwargs
    )

def _header_option(compilation):
    return ["--hip-header=" + compilation.precompiled_header.path] if compilation.precompiled_header else []

def precompile(compilation, target, base = None, with_header = False, is_shared = False):
    """Precompiles the headers that one compilation pass reads before the source.

    Args:
      compilation: the result of new_compilation.
      target: a GPU target, or HOST.
      base: an earlier result of this function. The driver reuses or extends it if the options allow.
      with_header: whether to add the rule's precompiled_header.
      is_shared: whether many libraries use the result. If not, it is too large to be worth a remote cache.

    Returns:
      A struct of `file`, the precompiled header, and `inputs`, the Files that a compile needs to use it.
    """
    side = "host" if target == HOST else "device"
    output = _declare_output(compilation, "_precompiled/{}{}.pch".format(target_file_name(target), ".header" if with_header else ""))
    manifest = compilation.actions.declare_file(output.basename + ".json", sibling = output)
    _run_with_headers(
        compilation,
        "precompile",
        ["--hip-pass=" + side] + _copt_arguments(compilation, side) + (_header_option(compilation) if with_header else []),
        [] if target == HOST else ["--offload-arch=" + target],
        [],
        output,
        base,
        execution_requirements = {} if is_shared else {"no-remote-cache": "1"},
        mnemonic = "HipPrecompile",
        more_outputs = [manifest],
        progress_message = "Precompiling {} for {}".format(compilation.precompiled_header.short_path if with_header else "hip_runtime.h", "the host" if target == HOST else target),
    )
    return struct(file = output, inputs = [output, manifest] + (base.inputs if base else []))

def _compile(compilation, mnemonic, step, source, name, targets, clang_options, message_suffix = "", driver_options = [], fatbin = None):
    """Declares one compile of a source, and returns its output. step is "host", "device", or "whole" for both in one call of clang."""
    output = _declare_output(compilation, _output_dir_of(compilation, source) + "/" + name, source.is_directory)
    description = "{} in {}".format(source.short_path, compilation.user_label) + ("" if compilation.name == compilation.label.name else " as " + compilation.name)
    driver_options = ["--hip-unit=" + description] + driver_options + _copt_arguments(compilation, step) + _header_option(compilation)
    notes = []
    if step != "device" and compilation.gcov_notes != None and not source.is_directory:
        notes.append(compilation.actions.declare_file(name.removesuffix(".o") + ".gcno", sibling = output))
        compilation.gcov_notes.extend(notes)
        driver_options.append("--hip-gcov-notes=" + notes[0].path)
    return _run_with_headers(
        compilation,
        step,
        driver_options + (["--hip-binary=" + fatbin.path] if fatbin else []),
        _prefixed("--offload-arch=", targets) + clang_options + [source.path],
        [source] + ([fatbin] if fatbin else []),
        output,
        None if step == "whole" else compilation.pch_by_target.get(HOST if step == "host" else targets[0]),
        mnemonic = mnemonic,
        more_outputs = notes,
        progress_message = "Compiling {}{}".format(source.short_path, message_suffix),
        use_worker = not source.is_directory,  # Bazel does not tell a worker about an input directory that is empty.
    )

def _object_name(source):
    """Returns the name of a source's object. It is the source's, since a linker's message shows an archive's member without a directory."""
    return (source.basename.rpartition(".")[0] or source.basename) + ".o"

def _compile_object(compilation, mnemonic, step, source, targets, clang_options, message_suffix = "", fatbin = None):
    """Compiles a source to one host object. The objects of a directory are joined, because Bazel would link them as an archive and ignore alwayslink."""
    name = _object_name(source)
    if not source.is_directory or compilation.rdc and step == "whole":  # The device link joins those.
        return _compile(compilation, mnemonic, step, source, name, targets, clang_options, message_suffix, fatbin = fatbin)
    objects = _compile(compilation, mnemonic, step, source, "each_" + name, targets, clang_options, message_suffix, fatbin = fatbin)
    output = compilation.actions.declare_file(name, sibling = objects)
    options = ["--hip-options=" + compilation.host_options.path]
    return _run_without_sources(compilation, "HipJoinObjects", "join", options, [objects, compilation.host_options], output, "Joining the objects of " + source.short_path, [objects])

def compile_one_target(compilation, source, target):
    """Compiles a source's device code for one GPU target. The actions do not depend on the other targets.

    Args:
      compilation: the result of new_compilation.
      source: the source's File.
      target: the GPU target.

    Returns:
      The code object, or with rdc the bitcode.
    """
    name, message_suffix = target_file_name(target), " for " + target
    if compilation.rdc or source.is_directory or not compilation.speed_features.staged_compile:
        return _compile(compilation, "HipDeviceCompile", "device", source, name + (".bc" if compilation.rdc else ".hsaco"), [target], ["-c"], message_suffix)
    bitcode = _compile(compilation, "HipDeviceCompile", "device", source, name + ".unoptimized", [target], ["-c"], message_suffix, ["--hip-staged=1"])
    return _run_without_sources(
        compilation,
        "HipDeviceCodegen",
        "codegen",
        _copt_arguments(compilation, "device") + ["--offload-arch=" + target, bitcode.path],
        [bitcode, compilation.host_options] + compilation.additional_inputs,
        compilation.actions.declare_file(name + ".hsaco", sibling = bitcode),
        "Generating the code of " + source.short_path + message_suffix,
        use_worker = True,
    )

def compile_assembly(compilation, source, target):
    """Compiles a source's device code to assembly for one GPU target."""
    return _compile(compilation, "HipDeviceAssembly", "device", source, target_file_name(target) + ".s", [target], ["-S"], " to assembly for " + target)

def compile_host(compilation, source, fatbin = None):
    """Compiles a source's host code, and embeds its fat binary if one is given. The command line names no GPU target."""
    return _compile_object(compilation, "HipHostCompile", "host", source, [], ["-c"], " for the host", fatbin)

def compile_host_and_attach(compilation, source, code_objects):
    """Compiles a source's host code in parallel with its device code, and then puts the fat binary into the object.

    Args:
      compilation: the result of new_compilation.
      source: the source's File.
      code_objects: a dict from each GPU target to the source's code object.

    Returns:
      The host object.
    """
    host = _compile(compilation, "HipHostCompile", "host", source, "host_" + _object_name(source), [], ["-c"], " for the host", ["--hip-placeholder=1"])
    arguments = ["--hip-object=" + host.path] + _bundle_arguments(compilation, code_objects)
    output = compilation.actions.declare_file(_object_name(source), sibling = host)
    return _run_without_sources(compilation, "HipBundle", "attach", arguments, [host] + code_objects.values(), output, "Bundling the device code of " + source.short_path, use_worker = True)

def _targets_suffix(compilation):
    return " ({})".format(", ".join(compilation.targets)) if compilation.targets else ""

def compile_all_targets(compilation, source):
    """Compiles a source for the host and every GPU target in one call of clang, and returns the host object."""
    return _compile_object(compilation, "HipCompile", "whole", source, compilation.targets, compilation.bundle_flags + ["-c"], _targets_suffix(compilation))

def compile_bundle(compilation, source, output):
    """Compiles a source's device code for every GPU target in one call of clang, into the offload bundle output."""
    bundled = _compile(compilation, "HipCompile", "whole", source, "device.hipfb", compilation.targets, compilation.bundle_flags + ["--cuda-device-only", "-c"], _targets_suffix(compilation))
    compilation.actions.symlink(output = output, target_file = bundled)

def _bundle_arguments(compilation, code_objects):
    return compilation.bundle_flags + [word for target, file in code_objects.items() for word in ["--offload-arch=" + target, file.path]]

def bundle(compilation, code_objects, output = None):
    """Joins a dict of one code object for each GPU target into an offload bundle. By default the output lies beside them."""
    output = output or compilation.actions.declare_file("bundle.hipfb", sibling = code_objects.values()[0])
    return _run_without_sources(compilation, "HipBundle", "bundle", _bundle_arguments(compilation, code_objects), code_objects.values(), output, "Bundling the device code of " + compilation.user_label)

def link_one_target(compilation, target, bitcode, options, assembly = False):
    """Links a depset of one GPU target's relocatable bitcode into a code object, or into assembly."""
    arguments = _prefixed("--hip-device-copt=", options) + ["--offload-arch=" + target] + (["-S"] if assembly else [])
    output = _declare_output(compilation, "_linked/" + target_file_name(target) + (".s" if assembly else ".hsaco"))
    return _run_without_sources(compilation, "HipDeviceLink", "link", arguments, bitcode, output, "Linking the device code of {} for {}".format(compilation.user_label, target), bitcode)

def embed_fatbin(compilation, fatbin, host_objects):
    """Returns an object that holds the linked fat binary, and defines the symbols by which a depset of host objects refers to it."""
    arguments = ["--hip-binary=" + fatbin.path, "--hip-options=" + compilation.host_options.path]
    inputs = depset([fatbin, compilation.host_options], transitive = [host_objects])
    return _run_without_sources(compilation, "HipEmbed", "embed", arguments, inputs, _declare_output(compilation, "_linked/device_link.o"), "Embedding the device code of " + compilation.user_label, host_objects)

def link_all_targets(compilation, objects, options):
    """Device-links a depset of objects that hold relocatable bitcode into one plain object, in one call of clang."""
    arguments = _prefixed("--hip-device-copt=", options) + compilation.bundle_flags + _prefixed("--offload-arch=", compilation.targets)
    return _run_without_sources(compilation, "HipDeviceLink", "merge", arguments, objects, _declare_output(compilation, "_linked/device_link.o"), "Linking the device code of " + compilation.user_label, objects)

def check_prebuilt(compilation, files):
    """Declares a validation action. It fails if a depset of prebuilt archives and objects holds relocatable device code, which no device link would see."""
    output = _declare_output(compilation, "_linked/prebuilt.checked")
    return _run_without_sources(compilation, "HipCheckPrebuilt", "check-prebuilt", [], files, output, "Checking the prebuilt libraries of " + compilation.user_label, files)
