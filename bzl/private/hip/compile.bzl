"""hip_common.compile, which declares the compile actions of every HIP rule."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/library.bzl", "unpack_archive")
load(":private/actions/source.bzl", "check_assembly", "decide_header", "join")
load(":private/hip/aspect.bzl", "merge_hip_infos")
load(":private/hip/attributes.bzl", "classify_sources", "include_dirs", "is_cc_header")
load(":private/hip/compilation.bzl", "choose_targets", "new_compilation")
load(":private/hip/find_toolchains.bzl", "find_cc_toolchain", "find_hip_toolchain", "has_registered_hip_toolchain")
load(":private/hip/options.bzl", "options_for_c")
load(":private/hip/precompiled_headers.bzl", "precompiled_headers")
load(":private/hip/project_headers.bzl", "project_headers")
load(":private/hip/providers.bzl", "HipInfo", "HostToolchainInfo", "with_fields")
load(":private/hip/rdc.bzl", "own_rdc_info")
load(":private/hip/sources.bzl", "compile_source", "describe_sources")
load(":private/messages.bzl", "fail_for_target")
load(":private/names.bzl", "display_repository", "repository_of")

visibility("private")

def _files_by_target(compiled_sources, field):
    files = {}
    for compiled in compiled_sources:
        for target, file in getattr(compiled, field).items():
            files.setdefault(target, []).append(file)
    return files

def _runfiles_defines(ctx, deps):
    """Returns the macro that cc_library gives to a source that uses Bazel's runfiles library."""
    is_runfiles = lambda label: label.name == "runfiles" and label.package in ["cc/runfiles", "tools/cpp/runfiles"]
    uses_runfiles = any([is_runfiles(dep.label) for dep in deps])
    return ["BAZEL_CURRENT_REPOSITORY=\"{}\"".format(repository_of(ctx.label))] if uses_runfiles else []

def _check_single_toolkit(ctx, toolchain, hip_info):
    """Fails if a dependency belongs to another toolkit. A registered toolchain is exempt, since its user may know that two repositories are one install."""
    toolkit = repository_of(toolchain.runtime.label)
    for repository in [] if has_registered_hip_toolchain(ctx) else hip_info.toolkits.to_list():
        if repository != toolkit:
            fail_for_target(
                ctx,
                "it is compiled with the toolkit @{}, and depends on a library of @{}. Two installs cannot be mixed".format(display_repository(toolkit), display_repository(repository)),
                "depend on the libraries of @rocm, which follow the toolkit flag",
            )

def _with_own_code(compilation, deps_info, objects, device_code, assembly = {}):
    """Adds a library's own objects, and its lists of files by GPU target, to the HipInfo of its dependencies."""
    target_lists = depset([tuple(compilation.served_targets)], order = "preorder", transitive = [deps_info.target_lists])
    if not compilation.rdc:
        return with_fields(HipInfo, deps_info, assembly = assembly, code_objects = device_code, target_lists = target_lists)
    bitcode = {target: depset(files) for target, files in device_code.items()}
    own_info = with_fields(HipInfo, merge_hip_infos([]), bitcode = bitcode, rdc = own_rdc_info(compilation, objects))
    return with_fields(HipInfo, merge_hip_infos([own_info, deps_info]), headers = deps_info.headers, target_lists = target_lists, targets = deps_info.targets)

def with_archive(compiled, archive):
    """Adds a prebuilt archive to the result of compile.

    Args:
      compiled: that result, for no sources.
      archive: the File.

    Returns:
      An argument for create_library.
    """
    compilation, hip_info = compiled._compilation, compiled.hip_info
    if not compilation.rdc:
        return with_fields(struct, compiled, _archives = [archive], hip_info = with_fields(HipInfo, hip_info, prebuilt = depset([archive], transitive = [hip_info.prebuilt])))
    directory, bitcode = unpack_archive(compilation, archive)
    joined = join(compilation, struct(dir = "_unpacked", file = archive), directory, archive.basename + ".o")
    objects = [joined if compilation.supports_split_compile else directory]
    hip_info = _with_own_code(compilation, hip_info, objects, {target: [files] for target, files in bitcode.items()})
    return with_fields(struct, compiled, hip_info = hip_info, objects = objects)

def compile(
        ctx,
        *,
        srcs = [],
        hdrs = [],
        deps = [],
        implementation_deps = [],
        additional_compiler_inputs = [],
        precompiled_header = None,
        name = None,
        copts = [],
        host_copts = [],
        device_copts = [],
        target_copts = {},
        conlyopts = [],
        defines = [],
        local_defines = [],
        includes = [],
        include_prefix = "",
        strip_include_prefix = "",
        targets = [],
        only_targets = [],
        cuda = False,
        rdc = False,
        split = True,
        compress = False,
        with_host = True):
    """Declares the actions that compile HIP sources.

    An argument means what the [`hip_library`](#hip_library) attribute of the same name does. Options are passed to clang as
    they are, without expansion or splitting.

    Args:
      ctx: The context of a rule that has `hip_common`'s `attrs`, `fragments` and `toolchains`.
      srcs: A list of `File`s: the sources and private headers.
      hdrs: A list of `File`s: the public headers.
      deps: A list of `Target`s with `CcInfo`, from an attribute that has `hip_common.aspect`.
      implementation_deps: More such `Target`s, whose headers and macros are not passed on.
      additional_compiler_inputs: A list of `File`s that each compile may read.
      precompiled_header: The `File` that every HIP source includes first, or `None`.
      name: A name that keeps the outputs of several calls in one rule apart. The default is the rule's name.
      copts: Options for host and device code.
      host_copts: Options for host code only.
      device_copts: Options for device code only.
      target_copts: A dict from patterns to options for the device code of the GPU targets that match.
      conlyopts: Options for C and assembly sources.
      defines: Macros for these sources and for dependents.
      local_defines: Macros for these sources only.
      includes: Include directories, relative to the package.
      include_prefix: A prefix to add to the paths of `hdrs`.
      strip_include_prefix: A prefix to remove from the paths of `hdrs`.
      targets: The GPU targets. The default is those of the `targets` flag, or else of the toolkit.
      only_targets: Patterns that narrow the GPU targets.
      cuda: Whether the sources are CUDA.
      rdc: Whether the device code is relocatable.
      split: Whether each GPU target is compiled in an action of its own.
      compress: Whether the offload bundles are compressed.
      with_host: Whether to compile host code. Without it, `objects` is empty.

    Returns:
      A struct for `hip_common.create_library`. Its fields are `compilation_context`, the `CcCompilationContext` for dependents;
      `objects`, the list of the HIP sources' host objects; and `hip_info`, a `HipInfo`.
    """
    name = name or ctx.label.name
    toolchain, cc_kwargs = find_hip_toolchain(ctx), find_cc_toolchain(ctx)
    deps = deps + [ctx.attr._hip_cuda] if cuda else deps
    all_deps = deps + implementation_deps
    deps_info = merge_hip_infos([dep[HipInfo] for dep in all_deps if HipInfo in dep])
    _check_single_toolkit(ctx, toolchain, deps_info)

    sources, chosen = classify_sources(ctx, srcs), choose_targets(ctx, toolchain, targets, only_targets)
    if chosen.is_empty:
        sources, defines = with_fields(struct, sources, c = [], hip = []), []
    host_assembly = [file for file in sources.c if file.extension != "c"]
    checks = [check_assembly(ctx.actions, toolchain, ctx.actions.declare_file(name + ".assembly_checked"), host_assembly)] if host_assembly else []
    private_headers = sources.headers + ([precompiled_header] if precompiled_header and precompiled_header not in hdrs + sources.headers else [])
    toolkit = repository_of(toolchain.runtime.label)

    def compile_c(name, deps, **kwargs):
        """Runs cc_common.compile. Returns the CcCompilationContext, the headers field of HipInfo, and the outputs of any C sources."""
        context, outputs = cc.common.compile(
            name = name,
            compilation_contexts = [dep[cc.info].compilation_context for dep in deps + [toolchain.runtime]],
            defines = defines,
            include_prefix = include_prefix,
            private_hdrs = [file for file in private_headers if is_cc_header(file)],
            public_hdrs = hdrs,
            strip_include_prefix = strip_include_prefix,
            system_includes = include_dirs(ctx, includes),
            textual_hdrs = [file for file in private_headers if not is_cc_header(file)],
            **(cc_kwargs | kwargs)
        )

        # A prefix adds virtual headers that are not all among the direct headers, so the headers cannot be derived from deps.
        header_deps = None if include_prefix or strip_include_prefix else deps
        return context, project_headers(context, [toolkit], header_deps, [ctx.attr._hip_host[HostToolchainInfo].runtime_headers]), outputs

    context, headers, c_outputs = compile_c(
        name + ".implementation" if implementation_deps else name,
        all_deps,
        srcs = sources.c,
        additional_inputs = additional_compiler_inputs + checks,
        local_defines = local_defines + _runfiles_defines(ctx, all_deps),
        user_compile_flags = options_for_c(copts + host_copts) + conlyopts,
    )

    # Dependents get a second context, without implementation_deps.
    public_context, public_headers, _ = compile_c(name, deps) if implementation_deps else (context, headers, None)
    compilation = new_compilation(
        ctx,
        name,
        toolchain,
        cc_kwargs,
        context,
        headers.without_rocm if deps_info.toolkits.to_list() in [[], [toolkit]] else None,
        chosen,
        additional_inputs = additional_compiler_inputs,
        compress = compress,
        copts = copts,
        cuda = cuda,
        dep_contexts = [dep[cc.info].compilation_context for dep in all_deps],
        device_copts = device_copts,
        host_copts = host_copts,
        is_final = not with_host or getattr(ctx.attr, "part_of", "") != "",
        precompiled_header = precompiled_header,
        rdc = rdc,
        target_copts = target_copts,
    )
    if precompiled_header and sources.hip and compilation.supports_split_compile:
        compilation = with_fields(struct, compilation, header_decision = decide_header(compilation))
    compilation.pch_by_target.update(precompiled_headers(ctx, compilation, len(sources.hip)))

    hip_sources = describe_sources(compilation, sources.hip)
    compiled_sources = [compile_source(compilation, source, split, with_host) for source in hip_sources]
    objects = [compiled.object for compiled in compiled_sources if compiled.object]
    hip_info = deps_info
    if sources.hip:
        hip_info = _with_own_code(compilation, deps_info, objects, *[_files_by_target(compiled_sources, field) for field in ["device_code", "assembly"]])
    compilation.views.update({view: _files_by_target(compiled_sources, view) for view in ["llvm_ir", "time_trace"]})
    toolkits = depset([toolkit], transitive = [deps_info.toolkits])
    return struct(
        compilation_context = public_context,
        hip_info = with_fields(HipInfo, hip_info, headers = public_headers, targets = compilation.targets, toolkits = toolkits),
        objects = objects,
        _archives = [],
        _c_outputs = c_outputs,
        _compilation = compilation,
        _deps = all_deps,
        _sources = hip_sources,
        _validations = [file for compiled in compiled_sources for file in compiled.validations],
    )
