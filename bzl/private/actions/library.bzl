"""The actions that join the code of a library, a code object or a program."""

load(":private/actions/core.bzl", "add_clang_arguments", "add_each", "add_file", "add_request", "add_switch", "declare_output", "for_target", "new_arguments", "present", "run_action", "run_without_headers", "start_call", "target_file_name", "worker_pool")

visibility("private")

def relocate(actions, toolchain, output, job):
    """Writes the directory of a rocm_relocatable.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the directory.
      job: a struct of the rule's `label`, `rpaths`, `bundle` and GPU `targets`; the File `binary`; the list of the project's `own`
        shared libraries; the dict of `rocm`'s files by name; and `validations`, Files that must have been built.
    """
    uses_system = job.bundle and toolchain.is_local
    args = new_arguments(actions, "relocate", output)
    args.add(job.label, format = "--label=%s")
    add_file(args, "binary", job.binary)
    add_switch(args, "bundle", job.bundle)
    add_switch(args, "system", uses_system)
    for flag, values in {"name": job.rocm.keys(), "own": job.own, "rocm": job.rocm.values(), "rpath": job.rpaths, "target": job.targets}.items():
        add_each(args, flag, values)
    run_action(
        actions,
        toolchain,
        args,
        [output],
        [job.binary] + job.own + job.rocm.values() + job.validations,
        execution_requirements = {"no-cache": "1", "no-remote": "1"} if uses_system else {},  # This machine's libraries are not in its key.
        mnemonic = "RocmRelocate",
        progress_message = "Relocating " + job.binary.short_path,
        use_default_shell_env = False,
    )

def bundle(compilation, subject, code_objects, output, host_object = None):
    """Joins code objects into an offload bundle.

    Args:
      compilation: the compilation.
      subject: what messages call the code.
      code_objects: a dict from each GPU target to its code object.
      output: the File to write.
      host_object: an object with a placeholder. If it is given, the output is that object with the bundle in it.

    Returns:
      output.
    """
    layout = compilation.host_toolchain.bundle_layout
    args = start_call(compilation, "bundle", output)
    args.add(subject, format = "--label=%s")
    add_file(args, "layout", layout)
    add_file(args, "host-object", host_object)
    add_each(args, "target", code_objects.keys())
    add_each(args, "code-object", code_objects.values())
    add_each(args, "copt", compilation.copts)
    add_switch(args, "compress", compilation.compress)
    add_switch(args, "narrowed", len(code_objects) < len(compilation.served_targets))
    inputs = depset(present(layout, host_object) + code_objects.values())
    message = "Bundling the device code of " + subject
    return run_without_headers(compilation, args, [output], inputs, worker_pool(compilation), mnemonic = "HipBundle", progress_message = message)

def _start_link(compilation, verb, output, targets, libraries = []):
    args = start_call(compilation, verb, output)
    add_file(args, "translation", compilation.translation)
    add_each(args, "target", targets)
    add_each(args, "library", [json.encode({"cuda": compiled.cuda, "label": label, "options": compiled.options}) for label, compiled in libraries])
    return args

def link(compilation, target, bitcode, libraries, assembly = False):
    """Links one GPU target's relocatable bitcode.

    Args:
      compilation: the compilation.
      target: the GPU target.
      bitcode: a depset of Files.
      libraries: a list of each library's label and device options.
      assembly: whether to write assembly in place of a code object.

    Returns:
      The File.
    """
    output = declare_output(compilation, "_linked/" + target_file_name(target) + (".s" if assembly else ".hsaco"))
    args = _start_link(compilation, "link", output, [target], libraries)
    add_switch(args, "assembly", assembly)
    args.add("--").add_all(bitcode)
    message = "Linking the device code of " + compilation.user_label + for_target(target)
    toolchain = compilation.toolchain
    inputs = depset([compilation.translation, toolchain.settings], transitive = [bitcode, toolchain.compiler_files])
    return run_action(compilation.actions, toolchain, args, [output], inputs, mnemonic = "HipDeviceLink", progress_message = message)

def link_all(compilation, targets, objects, libraries):
    """Device-links relocatable code for all GPU targets in one call of clang.

    Args:
      compilation: the compilation.
      targets: the GPU targets.
      objects: a depset of objects that hold relocatable bitcode.
      libraries: as for link.

    Returns:
      One plain object with the host code and the device code.
    """
    output = declare_output(compilation, "_linked/device_link.o")
    args = _start_link(compilation, "link-all", output, targets, libraries)
    add_switch(args, "compress", compilation.compress)
    args.add("--").add_all(objects)
    message = "Linking the device code of " + compilation.user_label
    return run_without_headers(compilation, args, [output], objects, mnemonic = "HipDeviceLink", progress_message = message)

def embed(compilation, code_objects, host_objects, symbols):
    """Gives relocatable host objects their linked device code.

    Args:
      compilation: the compilation.
      code_objects: a dict from each GPU target to the result of link.
      host_objects: a depset of Files.
      symbols: a depset of further symbols to define.

    Returns:
      The object that holds the bundle.
    """
    bundle_file = bundle(compilation, compilation.user_label, code_objects, declare_output(compilation, "_linked/bundle.hipfb"))
    output = declare_output(compilation, "_linked/device_link.o")
    args = _start_link(compilation, "embed", output, code_objects.keys()[:1])
    add_each(args, "symbol", symbols)
    add_file(args, "bundle", bundle_file)
    args.add("--").add_all(host_objects)
    inputs = depset([bundle_file], transitive = [host_objects])
    message = "Embedding the device code of " + compilation.user_label
    return run_without_headers(compilation, args, [output], inputs, mnemonic = "HipEmbed", progress_message = message)

def unpack_archive(compilation, archive):
    """Takes a prebuilt archive of relocatable device code apart.

    Args:
      compilation: the compilation.
      archive: the File.

    Returns:
      The directory of its objects, and a dict from each GPU target to the directory of its bitcode.
    """
    objects = declare_output(compilation, "_unpacked/objects.o", is_directory = True)
    bitcode = {target: declare_output(compilation, "_unpacked/{}.bc".format(target_file_name(target)), is_directory = True) for target in compilation.targets}
    args = _start_link(compilation, "unpack-archive", objects, compilation.targets)
    args.add(compilation.user_label, format = "--label=%s")
    add_file(args, "archive", archive)
    add_each(args, "bitcode", bitcode.values())
    message = "Unpacking " + archive.short_path
    return run_without_headers(compilation, args, [objects] + bitcode.values(), depset([archive]), mnemonic = "HipUnpack", progress_message = message), bitcode

def gather(compilation, files):
    """Makes code objects from assembly and prebuilt files, each of which names its GPU target.

    Args:
      compilation: the compilation.
      files: the Files.

    Returns:
      A dict from each GPU target to its code object.
    """
    outputs = {target: declare_output(compilation, "_linked/{}.hsaco".format(target_file_name(target))) for target in compilation.targets}
    args = start_call(compilation, "gather", outputs.values()[0])
    args.add(compilation.user_label, format = "--label=%s")
    add_request(args, compilation, compilation.targets)
    add_each(args, "file", files)
    add_each(args, "code-object", outputs.values())
    add_clang_arguments(args, compilation)
    inputs = depset(files, transitive = [compilation.inputs])
    message = "Gathering the code objects of " + compilation.user_label
    run_without_headers(compilation, args, outputs.values(), inputs, mnemonic = "HipGather", progress_message = message)
    return outputs

def define_symbol(compilation, bundle_file, symbol):
    """Puts a bundle into a host object.

    Args:
      compilation: the compilation.
      bundle_file: the File.
      symbol: the name of the pointer to it. That of its size ends in "_size".

    Returns:
      The object.
    """
    output = declare_output(compilation, symbol + ".o")
    args = _start_link(compilation, "define-symbol", output, compilation.targets)
    add_file(args, "bundle", bundle_file)
    args.add(symbol, format = "--symbol=%s")
    message = "Embedding " + bundle_file.short_path
    return run_without_headers(compilation, args, [output], depset([bundle_file]), mnemonic = "HipEmbed", progress_message = message)

def check_prebuilt(compilation, files):
    """Declares a validation action that refuses prebuilt relocatable device code, which no device link would see.

    Args:
      compilation: the compilation.
      files: a depset of archives and objects.

    Returns:
      The action's output.
    """
    output = declare_output(compilation, "_linked/prebuilt.checked")
    args = new_arguments(compilation.actions, "check-prebuilt", output)
    args.add("--").add_all(files)
    message = "Checking the prebuilt libraries of " + compilation.user_label
    return run_action(compilation.actions, compilation.toolchain, args, [output], files, mnemonic = "HipCheckPrebuilt", progress_message = message)

def list_resources(compilation, files, names, text_file, json_file):
    """Lists the kernels of some files.

    Args:
      compilation: the compilation.
      files: a depset of Files.
      names: a function that returns a File's name in the list.
      text_file: the File for the table.
      json_file: the File for the same as JSON.
    """
    args = new_arguments(compilation.actions, "resources", text_file)
    add_file(args, "json", json_file)
    add_each(args, "file", files)
    args.add_all(files, allow_closure = True, expand_directories = False, format_each = "--name=%s", map_each = names)
    message = "Listing the kernels of " + compilation.user_label
    run_action(compilation.actions, compilation.toolchain, args, [text_file, json_file], files, mnemonic = "HipResources", progress_message = message)
