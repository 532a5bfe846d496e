"""Declares the actions that turn each HIP source into a host object and device code."""

load(":private/actions/core.bzl", "HOST", "target_file_name")
load(":private/actions/library.bzl", "bundle")
load(":private/actions/source.bzl", "compile_all", "compile_view", "join", "plan", "run_pass", "verify")

visibility("private")

def _describe(compilation, file, taken_dirs):
    """Returns what the actions need to know of a source. Its directory keeps it apart from others of the same name."""
    directory = file.short_path.removeprefix("../").removeprefix(compilation.label.package + "/")
    if directory in taken_dirs:  # Sources of different packages can have the same relative path.
        directory = "{}/{}".format(len(taken_dirs), directory)
    taken_dirs[directory] = None

    # An object is named after its source, since a linker's message shows an archive's member without a directory.
    stem = file.basename.rpartition(".")[0] or file.basename
    alias = "" if compilation.name == compilation.label.name else " as " + compilation.name
    return struct(
        dir = directory,
        file = file,
        label = "{} in {}{}".format(file.short_path, compilation.user_label, alias),
        logs = [],  # With the verify flag, the actions append the files of their diagnostics.
        plain_object_path = "{}/{}/{}.plain.o".format(compilation.output_path, directory, stem),
        stem = stem,
    )

def describe_sources(compilation, files):
    """Returns the sources for the functions of bzl/private/actions, given a list of Files."""
    taken_dirs = {}
    return [_describe(compilation, file, taken_dirs) for file in depset(files).to_list()]

def _one_call(compilation, source):
    if not source.file.is_directory or compilation.rdc:  # The device link joins the objects of a directory.
        return compile_all(compilation, source, source.stem + ".o")
    return join(compilation, source, compile_all(compilation, source, "each_" + source.stem + ".o"), source.stem + ".o")

def _host_object(compilation, source, plan_file, device_code):
    name = source.stem + ".o"
    if compilation.rdc and source.file.is_directory:
        return join(compilation, source, run_pass(compilation, source, HOST, plan_file, "each_" + name), name)
    if compilation.rdc:
        return run_pass(compilation, source, HOST, plan_file, name)
    beside = lambda name: compilation.actions.declare_file(name, sibling = plan_file)
    if compilation.speed_features.parallel_host:
        host_object = run_pass(compilation, source, HOST, plan_file, "host_" + name)
        return bundle(compilation, source.file.short_path, device_code, beside(name), host_object)
    bundle_file = bundle(compilation, source.file.short_path, device_code, beside("bundle.hipfb"))
    return run_pass(compilation, source, HOST, plan_file, name, bundle_file)

def compile_source(compilation, source, split = True, with_host = True):
    """Declares the actions of one source.

    Args:
      compilation: the result of new_compilation.
      source: an element of the result of describe_sources.
      split: whether the host object is made from separate passes.
      with_host: whether the rule uses the host object.

    Returns:
      A struct of `object`; `device_code`, `assembly`, `llvm_ir` and `time_trace`, which are dicts by GPU target; and `validations`, a list of Files.
      The device code is a code object, or with rdc bitcode. The dicts are empty if clang cannot compile each target separately.
    """
    if not compilation.supports_split_compile:
        return struct(assembly = {}, device_code = {}, llvm_ir = {}, time_trace = {}, object = _one_call(compilation, source), validations = [])
    plans = plan(compilation, source)
    extension = ".bc" if compilation.rdc else ".hsaco"
    device_code = {
        target: run_pass(compilation, source, target, plans[target], target_file_name(target) + extension)
        for target in compilation.targets
    }
    is_one_call = not compilation.rdc and (not (split or compilation.target_copts or compilation.is_narrowed) or source.file.is_directory)
    host_object = None
    if with_host:
        host_object = _one_call(compilation, source) if is_one_call else _host_object(compilation, source, plans[HOST], device_code)

    # One call is the plain call, and with coverage the two would write the same notes.
    verifies = compilation.verifies and not is_one_call and not source.file.is_directory and compilation.gcov_notes == None
    view = lambda name, passes: {target: compile_view(compilation, source, target, plans[target], name) for target in passes}
    return struct(
        assembly = view("assembly", [] if compilation.rdc else compilation.targets),
        device_code = device_code,
        llvm_ir = view("llvm_ir", compilation.targets),
        time_trace = view("time_trace", compilation.targets + ([HOST] if with_host else [])),
        object = host_object,
        validations = [verify(compilation, source, plans, device_code, host_object)] if verifies else [],
    )
