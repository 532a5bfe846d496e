"""The actions that compile HIP. Each is one step of rocm_config's driver, which knows the compiler's flags."""

def _run(build, mnemonic, step, arguments, inputs, output, message, unused = None):
    build.actions.run(
        arguments = ["--hip-step=" + step] + arguments + ["-o", output.path],
        executable = build.toolchain.driver,
        inputs = inputs,
        mnemonic = mnemonic,
        outputs = [output] + ([unused] if unused else []),
        progress_message = message,
        tools = build.toolchain.files,
        unused_inputs_list = unused,
        use_default_shell_env = True,
    )
    return output

def _output(build, name):
    return build.actions.declare_file("_hip/{}/{}".format(build.label.name, name))

def file_name(target):
    """Returns a target ID in a form that can be part of a file's name."""
    return target.replace(":", "_")

def _target_flags(targets):
    return ["--offload-arch=" + target for target in targets]

def _compile(build, mnemonic, step, source, name, flags, purpose = "", binary = None):
    stem = source.short_path.removeprefix("../").removeprefix(build.label.package + "/")
    unused = _output(build, "{}/{}.unused".format(stem, name))
    own = [
        "--hip-unit={} in {}".format(source.short_path, build.label),
        "--hip-declared=" + build.header_list.path,
        "--hip-unused=" + unused.path,
    ] + (["--hip-binary=" + binary.path] if binary else [])
    inputs = depset([source, build.header_list] + ([binary] if binary else []), transitive = [build.headers])
    message = "Compiling {}{}".format(source.short_path, purpose)
    return _run(build, mnemonic, step, own + [build.flags] + flags + [source.path], inputs, _output(build, "{}/{}".format(stem, name)), message, unused)

def compile_device(build, source, target, suffix):
    """Compiles a source for one target. Nothing in the action depends on the other targets."""
    flags = build.device_copts + _target_flags([target]) + ["-c"]
    return _compile(build, "HipDeviceCompile", "device", source, file_name(target) + suffix, flags, " for " + target)

def compile_assembly(build, source, target):
    """Compiles a source for one target, as far as assembly."""
    flags = build.device_copts + _target_flags([target]) + ["-S"]
    return _compile(build, "HipDeviceAssembly", "device", source, file_name(target) + ".s", flags, " to assembly for " + target)

def compile_host(build, source, suffix, binary = None):
    """Compiles a source's host code, around its bundle if it has one."""
    flags = build.host_copts + _target_flags(build.targets) + ["-c"]
    return _compile(build, "HipHostCompile", "host", source, "host" + suffix, flags, " for the host", binary)

def compile_whole(build, source, suffix):
    """Compiles a source for the host and every target, in one call."""
    flags = [word for option in build.host_copts for word in ["-Xarch_host", option]]
    flags += [word for option in build.device_copts for word in ["-Xarch_device", option]]
    return _compile(build, "HipCompile", "whole", source, "whole" + suffix, flags + build.bundle_flags + _target_flags(build.targets) + ["-c"])

def bundle(build, code_objects):
    """Joins one code object for each target, in a file beside them."""
    arguments = [word for target, file in code_objects.items() for word in _target_flags([target]) + [file.path]]
    output = build.actions.declare_file("bundle.hipfb", sibling = code_objects.values()[0])
    return _run(build, "HipBundle", "bundle", build.bundle_flags + arguments, code_objects.values(), output, "Bundling %{output}")

def link_device(build, target, bitcode, assembly = False):
    """Links relocatable device code for one target."""
    arguments = build.optimization + _target_flags([target]) + (["-S"] if assembly else []) + [build.actions.args().add_all(bitcode)]
    output = _output(build, "_linked/" + file_name(target) + (".s" if assembly else ".hsaco"))
    return _run(build, "HipDeviceLink", "link", arguments, bitcode, output, "Linking the device code of %{label} for " + target)

def embed(build, binary, host_objects):
    """Makes the object through which host code finds the linked device code."""
    arguments = ["--hip-binary=" + binary.path, build.actions.args().add_all(host_objects)]
    return _run(build, "HipEmbed", "embed", arguments, host_objects + [binary], _output(build, "_linked/bundle.o"), "Embedding the device code of %{label}")

def merge(build, objects):
    """Links relocatable objects into one plain object, in one call."""
    arguments = build.bundle_flags + _target_flags(build.targets) + build.optimization + [build.actions.args().add_all(objects)]
    return _run(build, "HipDeviceLink", "merge", arguments, objects, _output(build, "_linked/all.o"), "Linking the device code of %{label}")
