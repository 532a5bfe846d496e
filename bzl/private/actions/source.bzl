"""The actions of one source, which is an element of the result of describe_sources.

A source may be a directory of generated sources. Its code objects and its bitcode are then directories too.
"""

load(":private/actions/core.bzl", "HOST", "add_clang_arguments", "add_each", "add_file", "add_request", "add_switch", "declare_output", "for_target", "new_arguments", "present", "run_action", "run_without_headers", "start_call", "target_file_name", "worker_pool")
load(":private/names.bzl", "repository_of")

visibility("private")

def check_assembly(actions, toolchain, output, files):
    """Refuses a GPU's assembly among the host's.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the File that the assembler's actions wait for.
      files: the assembly Files.

    Returns:
      output.
    """
    args = new_arguments(actions, "check-assembly", output)
    args.add("--").add_all(files)
    return run_action(actions, toolchain, args, [output], files, mnemonic = "HipCheckAssembly", progress_message = "Checking the assembly of %{label}")

def _add_source(args, source):
    add_file(args, "source", source.file)
    args.add(source.label, format = "--label=%s")
    args.add(source.plain_object_path, format = "--plain-object=%s")

def _add_log(args, compilation, source, output):
    """With the verify flag, returns a list of a further output that holds the action's diagnostics."""
    if not compilation.verifies or source.file.is_directory:
        return []
    log = compilation.actions.declare_file(output.basename + ".log", sibling = output)
    add_file(args, "log", log)
    source.logs.append(log)
    return [log]

def _compiler_pool(compilation, source = None, name = "Hip"):
    """Returns the pool for an action that takes seconds, or None where so few workers would leave CPUs idle.

    A rule cannot know --jobs, so more pools would mean idle workers whenever the jobs are few.
    """
    return worker_pool(compilation, source, name) if compilation.toolchain.has_few_cpus else None

def _add_header_check(args, compilation, output):
    """Returns the output in which an action lists the headers that it did not read. A change of those does not run it again.

    Bazel remembers the other inputs under the name of the action's first output, and fetches their repositories to check
    them. That name therefore differs between toolkits, so that one which has broken does not stop another.
    """
    toolkit = hash(repository_of(compilation.toolchain.runtime.label)) % 1000000
    unused = compilation.actions.declare_file("{}.{}.unused".format(output.basename, toolkit), sibling = output)
    add_file(args, "unused", unused)
    add_file(args, "declared", compilation.header_list)
    add_file(args, "toolchain-files", compilation.host_toolchain.files)
    add_file(args, "fingerprint", compilation.host_toolchain.fingerprint)
    add_each(args, "extra-input", compilation.additional_inputs)
    return unused

def _run_with_headers(compilation, args, outputs, inputs, unused, pool, **kwargs):
    all_inputs = depset(inputs, transitive = [compilation.inputs])
    run_action(compilation.actions, compilation.toolchain, args, [unused] + outputs, all_inputs, pool, unused_inputs_list = unused, **kwargs)
    return outputs[0]

def decide_header(compilation):
    """Decides once what all sources include first, as far as the precompiled_header settles that.

    Args:
      compilation: the compilation.

    Returns:
      The File of the decision.
    """
    output = declare_output(compilation, "_precompiled/decision.json")
    args = start_call(compilation, "decide-header", output)
    add_request(args, compilation, compilation.targets)
    unused = _add_header_check(args, compilation, output)
    add_clang_arguments(args, compilation)
    return _run_with_headers(
        compilation,
        args,
        [output],
        [compilation.translation],
        unused,
        worker_pool(compilation),
        mnemonic = "HipPlanHeader",
        progress_message = "Reading the macros of " + compilation.precompiled_header.short_path,
    )

def precompile(compilation, target, shared = None, is_shared = False):
    """Precompiles the headers that one pass reads before the source.

    Args:
      compilation: the compilation.
      target: a GPU target, or HOST.
      shared: the result of this function that all libraries share, to be used instead if it fits; or None.
      is_shared: whether many libraries use the result. If not, it is too large to be worth a remote cache.

    Returns:
      A struct of `manifest`, and `inputs`, the Files that a compile needs to use it.
    """
    header = declare_output(compilation, "_precompiled/{}.pch".format(target_file_name(target)))
    manifest = compilation.actions.declare_file(header.basename + ".json", sibling = header)
    args = start_call(compilation, "precompile", manifest)
    add_file(args, "pch", header)
    add_file(args, "decision", compilation.header_decision)
    add_file(args, "shared", shared.manifest if shared else None)
    add_request(args, compilation, [] if target == HOST else [target], side = HOST if target == HOST else "device")
    unused = _add_header_check(args, compilation, header)
    add_clang_arguments(args, compilation)
    shared_inputs = shared.inputs if shared else []
    subject = compilation.precompiled_header.short_path if compilation.precompiled_header and not compilation.cuda else "hip_runtime.h"
    _run_with_headers(
        compilation,
        args,
        [manifest, header],
        shared_inputs + present(compilation.translation, compilation.header_decision),
        unused,
        _compiler_pool(compilation),
        execution_requirements = {} if is_shared else {"no-remote-cache": "1"},
        mnemonic = "HipPrecompile",
        progress_message = "Precompiling " + subject + for_target(target),
    )
    return struct(manifest = manifest, inputs = [manifest, header] + shared_inputs)

def _declare_for(compilation, source, name, is_directory = None):
    return declare_output(compilation, source.dir + "/" + name, source.file.is_directory if is_directory == None else is_directory)

def plan(compilation, source):
    """Divides the plain call of clang into passes.

    Args:
      compilation: the compilation.
      source: the source.

    Returns:
      A dict from HOST and each GPU target to the File of its pass.
    """
    plans = {
        target: _declare_for(compilation, source, target_file_name(target) + ".plan.json", is_directory = False)
        for target in [HOST] + compilation.targets
    }
    args = start_call(compilation, "plan", plans[HOST])
    add_each(args, "device-plan", [plans[target] for target in compilation.targets])
    add_file(args, "decision", compilation.header_decision)
    _add_source(args, source)
    add_request(args, compilation, compilation.targets)
    logs = _add_log(args, compilation, source, plans[HOST])
    unused = _add_header_check(args, compilation, plans[HOST])
    add_clang_arguments(args, compilation)
    _run_with_headers(
        compilation,
        args,
        plans.values() + logs,
        present(source.file, compilation.translation, compilation.header_decision),
        unused,
        worker_pool(compilation, source),
        mnemonic = "HipPlan",
        progress_message = "Planning the passes of " + source.file.short_path,
    )
    return plans

def _add_gcov_notes(args, compilation, source, stem):
    """With coverage, returns a list of the notes, which clang names after the object of its call."""
    if compilation.gcov_notes == None or source.file.is_directory:
        return []
    notes = _declare_for(compilation, source, stem + ".gcno")
    add_file(args, "gcov-notes", notes)
    compilation.gcov_notes.append(notes)
    return [notes]

def _compile(compilation, source, target, plan_file, output, second_stage = None, bundle_file = None):
    pch = compilation.pch_by_target.get(target) if second_stage else None
    args = start_call(compilation, "compile", output)
    add_file(args, "plan", plan_file)
    add_file(args, "bundle", bundle_file)
    add_file(args, "precompiled", pch.manifest if pch else None)
    add_file(args, "second-stage", second_stage)
    more_outputs = _add_log(args, compilation, source, output)
    if target == HOST:
        more_outputs += _add_gcov_notes(args, compilation, source, source.stem + ".plain")
    return _run_with_headers(
        compilation,
        args,
        present(output, second_stage) + more_outputs,
        present(source.file, plan_file, bundle_file) + (pch.inputs if pch else []),
        _add_header_check(args, compilation, output),
        _compiler_pool(compilation, source),
        mnemonic = "HipHostCompile" if target == HOST else "HipDeviceCompile",
        progress_message = "Compiling " + source.file.short_path + for_target(target),
    )

def _codegen(compilation, source, target, bitcode, second_stage, generated, mark):
    """Its key holds only the bitcode, the jobs and the compiler. The jobs name the variables that the compiler needs."""
    args = new_arguments(compilation.actions, "codegen", generated)
    add_file(args, "input", bitcode)
    add_file(args, "second-stage", second_stage)
    add_file(args, "mark", mark)
    run_action(
        compilation.actions,
        compilation.toolchain,
        args,
        [generated, mark] + _add_log(args, compilation, source, generated),
        depset([bitcode, second_stage], transitive = [compilation.toolchain.compiler_files]),
        _compiler_pool(compilation, name = "HipCodegen"),
        mnemonic = "HipHostCodegen" if target == HOST else "HipDeviceCodegen",
        progress_message = "Generating the code of " + source.file.short_path + for_target(target),
        use_default_shell_env = False,
    )

def run_pass(compilation, source, target, plan_file, name, bundle_file = None):
    """Compiles a source for the host or for one GPU target. The actions do not depend on the other targets.

    Args:
      compilation: the compilation.
      source: the source.
      target: a GPU target, or HOST.
      plan_file: that pass's File from plan.
      name: the name of the result.
      bundle_file: the offload bundle for the host to embed. Without one it embeds a placeholder.

    Returns:
      The host object, the code object, or with rdc the bitcode.
    """
    output = _declare_for(compilation, source, name)
    if source.file.is_directory or not compilation.speed_features.staged_compile:
        return _compile(compilation, source, target, plan_file, output, bundle_file = bundle_file)
    bitcode, second_stage, generated, mark = [
        _declare_for(compilation, source, target_file_name(target) + suffix)
        for suffix in [".unoptimized", ".second_stage.json", ".generated", ".mark.json"]
    ]
    _compile(compilation, source, target, plan_file, bitcode, second_stage, bundle_file)
    _codegen(compilation, source, target, bitcode, second_stage, generated, mark)
    args = start_call(compilation, "finish", output)
    add_file(args, "plan", plan_file)
    add_file(args, "bundle", bundle_file)
    add_file(args, "generated", generated)
    add_file(args, "mark", mark)
    return _run_with_headers(
        compilation,
        args,
        [output] + _add_log(args, compilation, source, output),
        present(source.file, plan_file, bundle_file, generated, mark),
        _add_header_check(args, compilation, output),
        worker_pool(compilation),
        mnemonic = "HipFinish",
        progress_message = "Checking the code of " + source.file.short_path + for_target(target),
    )

# The extension of each view's files.
VIEWS = {"assembly": ".s", "llvm_ir": ".ll", "time_trace": ".time_trace.json"}

def compile_view(compilation, source, target, plan_file, view):
    """Runs a pass for what an output group shows of it.

    Args:
      compilation: the compilation.
      source: the source.
      target: a GPU target, or HOST.
      plan_file: that pass's File from plan.
      view: a key of VIEWS.

    Returns:
      The File.
    """
    output = _declare_for(compilation, source, target_file_name(target) + VIEWS[view])
    args = start_call(compilation, "compile", output)
    add_file(args, "plan", plan_file)
    args.add(view, format = "--view=%s")
    return _run_with_headers(
        compilation,
        args,
        [output],
        [source.file, plan_file],
        _add_header_check(args, compilation, output),
        _compiler_pool(compilation, source),
        mnemonic = "HipDeviceAssembly" if view == "assembly" else "HipView",
        progress_message = "Compiling {} to {}{}".format(source.file.short_path, view, for_target(target)),
    )

def compile_all(compilation, source, name, device_only = False):
    """Compiles a source for the host and every GPU target in one call of clang.

    Args:
      compilation: the compilation.
      source: the source.
      name: the name of the result.
      device_only: whether to leave out the host code.

    Returns:
      The host object, or with device_only the offload bundle.
    """
    output = _declare_for(compilation, source, name)
    args = start_call(compilation, "compile-all", output)
    _add_source(args, source)
    add_request(args, compilation, compilation.targets)
    add_switch(args, "device-only", device_only)
    notes = [] if device_only else _add_gcov_notes(args, compilation, source, source.stem)
    unused = _add_header_check(args, compilation, output)
    add_clang_arguments(args, compilation)
    return _run_with_headers(
        compilation,
        args,
        [output] + notes,
        [source.file, compilation.translation],
        unused,
        _compiler_pool(compilation, source),
        mnemonic = "HipCompile",
        progress_message = "Compiling " + source.file.short_path + (" ({})".format(", ".join(compilation.targets)) if compilation.targets else ""),
    )

def join(compilation, source, objects, name):
    """Links a directory of objects into one, because Bazel would link them as an archive and ignore alwayslink.

    Args:
      compilation: the compilation.
      source: the source.
      objects: the directory.
      name: the name of the result.

    Returns:
      The object.
    """
    output = _declare_for(compilation, source, name, is_directory = False)
    args = start_call(compilation, "join", output)
    add_file(args, "translation", compilation.translation)
    args.add("--").add_all([objects])
    message = "Joining the objects of " + source.file.short_path
    return run_without_headers(compilation, args, [output], depset([objects]), mnemonic = "HipJoinObjects", progress_message = message)

def verify(compilation, source, plans, device_code, host_object):
    """Declares the validation action that compares a source's results with those of one plain call of clang.

    Args:
      compilation: the compilation.
      source: the source.
      plans: the result of plan.
      device_code: a dict from each GPU target to the code object or the bitcode.
      host_object: the finished host object, or None if the rule builds none.

    Returns:
      The plain call's object.
    """
    output = _declare_for(compilation, source, source.stem + ".plain.o")
    args = start_call(compilation, "verify", output)
    _add_source(args, source)
    add_request(args, compilation, compilation.targets)
    add_file(args, "object", host_object)
    add_file(args, "host-plan", plans[HOST])
    add_each(args, "device-code", [device_code[target] for target in compilation.targets])
    add_each(args, "device-plan", [plans[target] for target in compilation.targets])
    add_each(args, "compared-log", source.logs)
    add_switch(args, "placeholder", compilation.speed_features.parallel_host and not compilation.rdc)
    add_switch(args, "staged", compilation.speed_features.staged_compile)
    add_clang_arguments(args, compilation)
    results = present(source.file, host_object) + plans.values() + device_code.values() + source.logs
    return run_without_headers(
        compilation,
        args,
        [output],
        depset(results, transitive = [compilation.inputs, compilation.context.headers]),
        mnemonic = "HipVerify",
        progress_message = "Comparing {} with one plain call of clang".format(source.file.short_path),
    )
