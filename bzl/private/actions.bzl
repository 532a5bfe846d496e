"""Declares each call of rocm_action. No other file spells its verbs or flags.

internal/actions/hip says what each verb does. A `compilation` is the result of new_compilation. A source may be a
directory of generated sources. Its code objects and its bitcode are then directories too.
"""

load(":private/names.bzl", "repository_of")

visibility("private")

# Stands for the host where a GPU target is expected.
HOST = "host"

def target_file_name(target):
    """Returns a target ID without ":", for the name of a file or of an output group."""
    return target.replace(":", "_")

def _arguments(actions, verb, output):
    """Starts a call. A worker needs a param file, and so do non-ASCII bytes, which Bazel up to 7 may turn into "?" on a command line."""
    args = actions.args().set_param_file_format("shell").use_param_file("@%s", use_always = True)
    args.add(verb)
    args.add("--encoding=é")
    _add_file(args, "output", output)
    return args

def _add_file(args, flag, file):
    """Adds a flag that names a file or a directory, unless that is None."""
    if file:
        args.add(file.path, format = "--" + flag + "=%s")

def _add_each(args, flag, values):
    args.add_all(values, format_each = "--" + flag + "=%s", expand_directories = False)

def _add_switch(args, flag, is_on):
    if is_on:
        args.add("--" + flag)

def _present(*files):
    return [file for file in files if file]

def _run(actions, tools, args, outputs, inputs, pool = None, execution_requirements = {}, use_default_shell_env = True, **kwargs):
    """Declares an action. tools has the field `action`, and pool names the workers that may run it."""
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

# Actions of a configuration.

def hash_files(actions, tools, subject, output, links, inputs, links_directories, host = None):
    """Hashes files that are no inputs. fingerprint.bzl has the reasons.

    Args:
      actions: ctx.actions.
      tools: a struct of the Files `action` and `settings`.
      subject: "compiler", "toolkit" or "system".
      output: the File for the hash.
      links: the directory for links to the hashed files.
      inputs: a depset of the files that the compilers need to run.
      links_directories: whether Bazel follows a link to a directory in an output.
      host: for "system", a struct of `command`, from host_compile_command, `include_dirs` and `listing`.
    """
    args = _arguments(actions, "hash-" + subject, output)
    _add_file(args, "settings", tools.settings)
    _add_file(args, "links", links)
    _add_switch(args, "link-directories", links_directories)
    if host:
        args.add(host.listing, format = "--listing=%s")
        _add_each(args, "include-dir", host.include_dirs)
        _add_host_command(args, host.command)
    _run(
        actions,
        tools,
        args,
        [output, links],
        depset([tools.settings], transitive = [inputs]),
        execution_requirements = {"no-cache": "1"},  # The key of this action lacks the hashed files, so a cached result could be stale.
        mnemonic = "HipFingerprint",
        progress_message = "Hashing " + {
            "compiler": "clang",
            "system": "the host compiler and the system headers",
            "toolkit": "the device libraries and the compilers' headers",
        }[subject],
    )

def _add_host_command(args, command):
    args.add(command.compiler, format = "--host-compiler=%s")
    _add_each(args, "host-env", command.environment)
    args.add("--").add_all(command.arguments)

def hash_headers(actions, toolchain, output, headers, use_worker):
    """Hashes ROCm's headers.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the File for the hash.
      headers: a depset of Files.
      use_worker: whether a worker may run the action.

    Returns:
      output.
    """
    args = _arguments(actions, "hash-headers", output)
    args.add("--").add_all(headers)
    pool = "Hip" if use_worker else None
    return _run(actions, toolchain, args, [output], headers, pool, mnemonic = "HipHeaderDigest", progress_message = "Hashing ROCm's headers")

def translate(actions, toolchain, output, command, inputs, builtins = None):
    """Probes both compilers, and translates the C++ toolchain's options for clang's host and device passes.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the File for the translated options.
      command: the result of host_compile_command.
      inputs: a depset of the C++ toolchain's files and their fingerprint.
      builtins: a File to copy compiler-rt's builtins archive to, or None.

    Returns:
      output.
    """
    args = _arguments(actions, "translate", output)
    _add_file(args, "settings", toolchain.settings)
    _add_file(args, "builtins", builtins)
    _add_host_command(args, command)
    return _run(
        actions,
        toolchain,
        args,
        _present(output, builtins),
        depset(transitive = [inputs, toolchain.files]),
        mnemonic = "HipHostOptions",
        progress_message = "Translating the C++ toolchain's options for HIP",
    )

def probe_bundle(actions, toolchain, output, translation):
    """Learns how clang lays out an offload bundle.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the File for the layout.
      translation: the result of translate.

    Returns:
      output.
    """
    args = _arguments(actions, "probe-bundle", output)
    _add_file(args, "settings", toolchain.settings)
    _add_file(args, "translation", translation)
    inputs = depset([translation], transitive = [toolchain.files])
    return _run(actions, toolchain, args, [output], inputs, mnemonic = "HipBundleLayout", progress_message = "Reading clang's offload bundles")

def write_cuda_headers(actions, toolchain, output, library, arch, rocm_headers):
    """Derives the headers of one of CUDA's libraries.

    Args:
      actions: ctx.actions.
      toolchain: the HIP toolchain.
      output: the directory to write.
      library: a key of CUDA_LIBRARIES.
      arch: the compute capability, such as 61.
      rocm_headers: the Files that they are derived from.
    """
    args = _arguments(actions, "cuda-headers", output)
    args.add(library, format = "--library=%s")
    args.add(arch, format = "--arch=%s")
    args.add("--").add_all(rocm_headers)
    _run(actions, toolchain, args, [output], rocm_headers, mnemonic = "HipCudaHeaders", progress_message = "Deriving the headers of " + library)

def check_runtime(actions, tools, output, library, major):
    """Copies the user's HIP runtime, unless it is of another major version.

    Args:
      actions: ctx.actions.
      tools: a struct of the File `action`.
      output: the File for the copy.
      library: the runtime's File.
      major: the major version of the toolkit's HIP.
    """
    args = _arguments(actions, "check-runtime", output)
    _add_file(args, "library", library)
    args.add(major, format = "--major=%s")
    _run(actions, tools, args, [output], [library], mnemonic = "HipCheckRuntime", progress_message = "Checking " + library.short_path)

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
    args = _arguments(actions, "relocate", output)
    args.add(job.label, format = "--label=%s")
    _add_file(args, "binary", job.binary)
    _add_switch(args, "bundle", job.bundle)
    _add_switch(args, "system", uses_system)
    for flag, values in {"name": job.rocm.keys(), "own": job.own, "rocm": job.rocm.values(), "rpath": job.rpaths, "target": job.targets}.items():
        _add_each(args, flag, values)
    _run(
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
    args = _arguments(actions, "check-assembly", output)
    args.add("--").add_all(files)
    return _run(actions, toolchain, args, [output], files, mnemonic = "HipCheckAssembly", progress_message = "Checking the assembly of %{label}")

# What the actions of a compilation share.

def _declare(compilation, name, is_directory = False):
    declare = compilation.actions.declare_directory if is_directory else compilation.actions.declare_file
    return declare(compilation.output_dir + "/" + name)

def _start(compilation, verb, output):
    args = _arguments(compilation.actions, verb, output)
    _add_file(args, "settings", compilation.toolchain.settings)
    return args

def _add_request(args, compilation, targets, side = None):
    """Adds the rule's options. With side HOST or "device", those of the other side stay out of the action's key."""
    _add_file(args, "translation", compilation.translation)
    _add_file(args, "header", compilation.precompiled_header)
    _add_each(args, "target", targets)
    _add_each(args, "copt", compilation.copts)
    _add_each(args, "host-copt", compilation.host_copts if side != "device" else [])
    _add_each(args, "device-copt", compilation.device_copts if side != HOST else [])
    if side == "device":
        _add_each(args, "device-copt", compilation.target_copts.get(targets[0], []))
    elif not side and compilation.target_copts:
        args.add(json.encode(compilation.target_copts), format = "--target-copts=%s")
    _add_switch(args, "cuda", compilation.cuda)
    _add_switch(args, "optimise", compilation.optimises)
    _add_switch(args, "rdc", compilation.rdc)
    _add_switch(args, "compress", compilation.compress and not side)

def _add_clang_arguments(args, compilation):
    """Ends a request with the macros and include directories."""
    args.add("--")
    args.add_all(compilation.defines, format_each = "-D%s")
    args.add_all(compilation.context.quote_includes, before_each = "-iquote")
    args.add_all(compilation.context.includes, format_each = "-I%s")
    args.add_all(compilation.system_includes, before_each = "-isystem")
    args.add_all(compilation.module_flags)

def _add_source(args, source):
    _add_file(args, "source", source.file)
    args.add(source.label, format = "--label=%s")
    args.add(source.plain_object_path, format = "--plain-object=%s")

def _add_log(args, compilation, source, output):
    """With the verify flag, returns a list of a further output that holds the action's diagnostics."""
    if not compilation.verifies or source.file.is_directory:
        return []
    log = compilation.actions.declare_file(output.basename + ".log", sibling = output)
    _add_file(args, "log", log)
    source.logs.append(log)
    return [log]

def _pool(compilation, source = None, name = "Hip"):
    """Bazel does not tell a worker about an input directory that is empty."""
    return name if compilation.speed_features.worker and not (source and source.file.is_directory) else None

def _compiler_pool(compilation, source = None, name = "Hip"):
    """Returns the pool for an action that takes seconds, or None where so few workers would leave CPUs idle.

    A rule cannot know --jobs, so more pools would mean idle workers whenever the jobs are few.
    """
    return _pool(compilation, source, name) if compilation.toolchain.has_few_cpus else None

def _add_header_check(args, compilation, output):
    """Returns the output in which an action lists the headers that it did not read. A change of those does not run it again.

    Bazel remembers the other inputs under the name of the action's first output, and fetches their repositories to check
    them. That name therefore differs between toolkits, so that one which has broken does not stop another.
    """
    toolkit = hash(repository_of(compilation.toolchain.runtime.label)) % 1000000
    unused = compilation.actions.declare_file("{}.{}.unused".format(output.basename, toolkit), sibling = output)
    _add_file(args, "unused", unused)
    _add_file(args, "declared", compilation.header_list)
    _add_file(args, "toolchain-files", compilation.host_toolchain.files)
    _add_file(args, "fingerprint", compilation.host_toolchain.fingerprint)
    _add_each(args, "extra-input", compilation.additional_inputs)
    return unused

def _run_with_headers(compilation, args, outputs, inputs, unused, pool, **kwargs):
    all_inputs = depset(inputs, transitive = [compilation.inputs])
    _run(compilation.actions, compilation.toolchain, args, [unused] + outputs, all_inputs, pool, unused_inputs_list = unused, **kwargs)
    return outputs[0]

def _run_without_headers(compilation, args, outputs, inputs, pool = None, **kwargs):
    all_inputs = depset([compilation.translation], transitive = [inputs, compilation.toolchain.files])
    return _run(compilation.actions, compilation.toolchain, args, outputs, all_inputs, pool, **kwargs)

def _for(target):
    return " for " + ("the host" if target == HOST else target)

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
    header = _declare(compilation, "_precompiled/{}.pch".format(target_file_name(target)))
    manifest = compilation.actions.declare_file(header.basename + ".json", sibling = header)
    args = _start(compilation, "precompile", manifest)
    _add_file(args, "pch", header)
    _add_file(args, "shared", shared.manifest if shared else None)
    _add_request(args, compilation, [] if target == HOST else [target], side = HOST if target == HOST else "device")
    unused = _add_header_check(args, compilation, header)
    _add_clang_arguments(args, compilation)
    shared_inputs = shared.inputs if shared else []
    subject = compilation.precompiled_header.short_path if compilation.precompiled_header and not compilation.cuda else "hip_runtime.h"
    _run_with_headers(
        compilation,
        args,
        [manifest, header],
        shared_inputs + [compilation.translation],
        unused,
        _compiler_pool(compilation),
        execution_requirements = {} if is_shared else {"no-remote-cache": "1"},
        mnemonic = "HipPrecompile",
        progress_message = "Precompiling " + subject + _for(target),
    )
    return struct(manifest = manifest, inputs = [manifest, header] + shared_inputs)

# Actions of a source. A source is an element of the compilation's sources.

def _declare_for(compilation, source, name, is_directory = None):
    return _declare(compilation, source.dir + "/" + name, source.file.is_directory if is_directory == None else is_directory)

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
    args = _start(compilation, "plan", plans[HOST])
    _add_each(args, "device-plan", [plans[target] for target in compilation.targets])
    _add_source(args, source)
    _add_request(args, compilation, compilation.targets)
    logs = _add_log(args, compilation, source, plans[HOST])
    unused = _add_header_check(args, compilation, plans[HOST])
    _add_clang_arguments(args, compilation)
    _run_with_headers(
        compilation,
        args,
        plans.values() + logs,
        [source.file, compilation.translation],
        unused,
        _pool(compilation, source),
        mnemonic = "HipPlan",
        progress_message = "Planning the passes of " + source.file.short_path,
    )
    return plans

def _add_gcov_notes(args, compilation, source, stem):
    """With coverage, returns a list of the notes, which clang names after the object of its call."""
    if compilation.gcov_notes == None or source.file.is_directory:
        return []
    notes = _declare_for(compilation, source, stem + ".gcno")
    _add_file(args, "gcov-notes", notes)
    compilation.gcov_notes.append(notes)
    return [notes]

def _compile(compilation, source, target, plan_file, output, second_stage = None, bundle_file = None):
    pch = compilation.pch_by_target.get(target) if second_stage else None
    args = _start(compilation, "compile", output)
    _add_file(args, "plan", plan_file)
    _add_file(args, "bundle", bundle_file)
    _add_file(args, "precompiled", pch.manifest if pch else None)
    _add_file(args, "second-stage", second_stage)
    more_outputs = _add_log(args, compilation, source, output)
    if target == HOST:
        more_outputs += _add_gcov_notes(args, compilation, source, source.stem + ".plain")
    return _run_with_headers(
        compilation,
        args,
        _present(output, second_stage) + more_outputs,
        _present(source.file, plan_file, bundle_file) + (pch.inputs if pch else []),
        _add_header_check(args, compilation, output),
        _compiler_pool(compilation, source),
        mnemonic = "HipHostCompile" if target == HOST else "HipDeviceCompile",
        progress_message = "Compiling " + source.file.short_path + _for(target),
    )

def _codegen(compilation, source, target, bitcode, second_stage, generated, mark):
    """Its key holds only the bitcode, the jobs and the compiler. The jobs name the variables that the compiler needs."""
    args = _arguments(compilation.actions, "codegen", generated)
    _add_file(args, "input", bitcode)
    _add_file(args, "second-stage", second_stage)
    _add_file(args, "mark", mark)
    _run(
        compilation.actions,
        compilation.toolchain,
        args,
        [generated, mark] + _add_log(args, compilation, source, generated),
        depset([bitcode, second_stage], transitive = [compilation.toolchain.compiler_files]),
        _compiler_pool(compilation, name = "HipCodegen"),
        mnemonic = "HipHostCodegen" if target == HOST else "HipDeviceCodegen",
        progress_message = "Generating the code of " + source.file.short_path + _for(target),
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
    args = _start(compilation, "finish", output)
    _add_file(args, "plan", plan_file)
    _add_file(args, "bundle", bundle_file)
    _add_file(args, "generated", generated)
    _add_file(args, "mark", mark)
    return _run_with_headers(
        compilation,
        args,
        [output] + _add_log(args, compilation, source, output),
        _present(source.file, plan_file, bundle_file, generated, mark),
        _add_header_check(args, compilation, output),
        _pool(compilation),
        mnemonic = "HipFinish",
        progress_message = "Checking the code of " + source.file.short_path + _for(target),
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
    args = _start(compilation, "compile", output)
    _add_file(args, "plan", plan_file)
    args.add(view, format = "--view=%s")
    return _run_with_headers(
        compilation,
        args,
        [output],
        [source.file, plan_file],
        _add_header_check(args, compilation, output),
        _compiler_pool(compilation, source),
        mnemonic = "HipDeviceAssembly" if view == "assembly" else "HipView",
        progress_message = "Compiling {} to {}{}".format(source.file.short_path, view, _for(target)),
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
    args = _start(compilation, "compile-all", output)
    _add_source(args, source)
    _add_request(args, compilation, compilation.targets)
    _add_switch(args, "device-only", device_only)
    notes = [] if device_only else _add_gcov_notes(args, compilation, source, source.stem)
    unused = _add_header_check(args, compilation, output)
    _add_clang_arguments(args, compilation)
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
    args = _start(compilation, "join", output)
    _add_file(args, "translation", compilation.translation)
    args.add("--").add_all([objects])
    message = "Joining the objects of " + source.file.short_path
    return _run_without_headers(compilation, args, [output], depset([objects]), mnemonic = "HipJoinObjects", progress_message = message)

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
    args = _start(compilation, "bundle", output)
    args.add(subject, format = "--label=%s")
    _add_file(args, "layout", layout)
    _add_file(args, "host-object", host_object)
    _add_each(args, "target", code_objects.keys())
    _add_each(args, "code-object", code_objects.values())
    _add_each(args, "copt", compilation.copts)
    _add_switch(args, "compress", compilation.compress)
    _add_switch(args, "narrowed", len(code_objects) < len(compilation.served_targets))
    inputs = depset(_present(layout, host_object) + code_objects.values())
    message = "Bundling the device code of " + subject
    return _run_without_headers(compilation, args, [output], inputs, _pool(compilation), mnemonic = "HipBundle", progress_message = message)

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
    args = _start(compilation, "verify", output)
    _add_source(args, source)
    _add_request(args, compilation, compilation.targets)
    _add_file(args, "object", host_object)
    _add_file(args, "host-plan", plans[HOST])
    _add_each(args, "device-code", [device_code[target] for target in compilation.targets])
    _add_each(args, "device-plan", [plans[target] for target in compilation.targets])
    _add_each(args, "compared-log", source.logs)
    _add_switch(args, "placeholder", compilation.speed_features.parallel_host and not compilation.rdc)
    _add_switch(args, "staged", compilation.speed_features.staged_compile)
    _add_clang_arguments(args, compilation)
    results = _present(source.file, host_object) + plans.values() + device_code.values() + source.logs
    return _run_without_headers(
        compilation,
        args,
        [output],
        depset(results, transitive = [compilation.inputs, compilation.context.headers]),
        mnemonic = "HipVerify",
        progress_message = "Comparing {} with one plain call of clang".format(source.file.short_path),
    )

# Actions of a library.

def _start_link(compilation, verb, output, targets, libraries = []):
    args = _start(compilation, verb, output)
    _add_file(args, "translation", compilation.translation)
    _add_each(args, "target", targets)
    _add_each(args, "library", [json.encode({"cuda": compiled.cuda, "label": label, "options": compiled.options}) for label, compiled in libraries])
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
    output = _declare(compilation, "_linked/" + target_file_name(target) + (".s" if assembly else ".hsaco"))
    args = _start_link(compilation, "link", output, [target], libraries)
    _add_switch(args, "assembly", assembly)
    args.add("--").add_all(bitcode)
    message = "Linking the device code of " + compilation.user_label + _for(target)
    toolchain = compilation.toolchain
    inputs = depset([compilation.translation, toolchain.settings], transitive = [bitcode, toolchain.compiler_files])
    return _run(compilation.actions, toolchain, args, [output], inputs, mnemonic = "HipDeviceLink", progress_message = message)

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
    output = _declare(compilation, "_linked/device_link.o")
    args = _start_link(compilation, "link-all", output, targets, libraries)
    _add_switch(args, "compress", compilation.compress)
    args.add("--").add_all(objects)
    message = "Linking the device code of " + compilation.user_label
    return _run_without_headers(compilation, args, [output], objects, mnemonic = "HipDeviceLink", progress_message = message)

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
    bundle_file = bundle(compilation, compilation.user_label, code_objects, _declare(compilation, "_linked/bundle.hipfb"))
    output = _declare(compilation, "_linked/device_link.o")
    args = _start_link(compilation, "embed", output, code_objects.keys()[:1])
    _add_each(args, "symbol", symbols)
    _add_file(args, "bundle", bundle_file)
    args.add("--").add_all(host_objects)
    inputs = depset([bundle_file], transitive = [host_objects])
    message = "Embedding the device code of " + compilation.user_label
    return _run_without_headers(compilation, args, [output], inputs, mnemonic = "HipEmbed", progress_message = message)

def unpack_archive(compilation, archive):
    """Takes a prebuilt archive of relocatable device code apart.

    Args:
      compilation: the compilation.
      archive: the File.

    Returns:
      The directory of its objects, and a dict from each GPU target to the directory of its bitcode.
    """
    objects = _declare(compilation, "_unpacked/objects.o", is_directory = True)
    bitcode = {target: _declare(compilation, "_unpacked/{}.bc".format(target_file_name(target)), is_directory = True) for target in compilation.targets}
    args = _start_link(compilation, "unpack-archive", objects, compilation.targets)
    args.add(compilation.user_label, format = "--label=%s")
    _add_file(args, "archive", archive)
    _add_each(args, "bitcode", bitcode.values())
    message = "Unpacking " + archive.short_path
    return _run_without_headers(compilation, args, [objects] + bitcode.values(), depset([archive]), mnemonic = "HipUnpack", progress_message = message), bitcode

def gather(compilation, files):
    """Makes code objects from assembly and prebuilt files, each of which names its GPU target.

    Args:
      compilation: the compilation.
      files: the Files.

    Returns:
      A dict from each GPU target to its code object.
    """
    outputs = {target: _declare(compilation, "_linked/{}.hsaco".format(target_file_name(target))) for target in compilation.targets}
    args = _start(compilation, "gather", outputs.values()[0])
    args.add(compilation.user_label, format = "--label=%s")
    _add_request(args, compilation, compilation.targets)
    _add_each(args, "file", files)
    _add_each(args, "code-object", outputs.values())
    _add_clang_arguments(args, compilation)
    inputs = depset(files, transitive = [compilation.inputs])
    message = "Gathering the code objects of " + compilation.user_label
    _run_without_headers(compilation, args, outputs.values(), inputs, mnemonic = "HipGather", progress_message = message)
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
    output = _declare(compilation, symbol + ".o")
    args = _start_link(compilation, "define-symbol", output, compilation.targets)
    _add_file(args, "bundle", bundle_file)
    args.add(symbol, format = "--symbol=%s")
    message = "Embedding " + bundle_file.short_path
    return _run_without_headers(compilation, args, [output], depset([bundle_file]), mnemonic = "HipEmbed", progress_message = message)

def check_prebuilt(compilation, files):
    """Declares a validation action that refuses prebuilt relocatable device code, which no device link would see.

    Args:
      compilation: the compilation.
      files: a depset of archives and objects.

    Returns:
      The action's output.
    """
    output = _declare(compilation, "_linked/prebuilt.checked")
    args = _arguments(compilation.actions, "check-prebuilt", output)
    args.add("--").add_all(files)
    message = "Checking the prebuilt libraries of " + compilation.user_label
    return _run(compilation.actions, compilation.toolchain, args, [output], files, mnemonic = "HipCheckPrebuilt", progress_message = message)

def list_resources(compilation, files, names, text_file, json_file):
    """Lists the kernels of some files.

    Args:
      compilation: the compilation.
      files: a depset of Files.
      names: a function that returns a File's name in the list.
      text_file: the File for the table.
      json_file: the File for the same as JSON.
    """
    args = _arguments(compilation.actions, "resources", text_file)
    _add_file(args, "json", json_file)
    _add_each(args, "file", files)
    args.add_all(files, allow_closure = True, expand_directories = False, format_each = "--name=%s", map_each = names)
    message = "Listing the kernels of " + compilation.user_label
    _run(compilation.actions, compilation.toolchain, args, [text_file, json_file], files, mnemonic = "HipResources", progress_message = message)
