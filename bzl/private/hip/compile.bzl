"""hip_common.compile, the one place that declares compile actions."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/actions.bzl", "bundle", "compile_all_targets", "compile_assembly", "compile_device", "compile_host", "compile_host_and_attach")
load(":private/hip/aspect.bzl", "merge_hip_infos", "replace")
load(":private/hip/attributes.bzl", "include_dirs", "is_cc_header", "sort_sources")
load(":private/hip/compilation.bzl", "new_compilation")
load(":private/hip/headers.bzl", "project_headers")
load(":private/hip/precompiled.bzl", "precompiled_headers")
load(":private/hip/providers.bzl", "HipInfo", "HostToolchainInfo")
load(":private/hip/rdc.bzl", "compile_rdc")
load(":private/hip/toolchains.bzl", "find_cc_toolchain", "find_hip_toolchain", "is_registered")
load(":private/messages.bzl", "refuse_target")
load(":private/names.bzl", "display_repository")

def _compile_plain(compilation, sources, split):
    """Returns the objects; and by target, lists of code objects and of assembly."""
    objects, code_objects, assembly = [], {}, {}
    for source in sources:
        targets = compilation.targets if compilation.supports_split_compile else []
        compiled = {target: compile_device(compilation, source, target) for target in targets}
        if not compiled or not split or source.is_directory:
            objects.append(compile_all_targets(compilation, source))
        elif compilation.shortcuts.parallel_host:
            objects.append(compile_host_and_attach(compilation, source, compiled))
        else:
            objects.append(compile_host(compilation, source, bundle(compilation, compiled)))
        for target, file in compiled.items():
            code_objects.setdefault(target, []).append(file)
            assembly.setdefault(target, []).append(compile_assembly(compilation, source, target))
    return objects, code_objects, assembly

def _refuse_other_toolkits(ctx, toolchain, hip_info):
    """A workspace that registers a toolchain names its libraries itself, and may know that two repositories are one install."""
    own = toolchain.runtime.label.workspace_name
    for repository in [] if is_registered(ctx) else hip_info.toolkits.to_list():
        if repository != own:
            refuse_target(
                ctx,
                "it is compiled with the toolkit @{}, and depends on a library of @{}. Two installs cannot be mixed".format(display_repository(own), display_repository(repository)),
                "depend on the libraries of @rocm, which follow the toolkit flag",
            )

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
        conlyopts = [],
        defines = [],
        local_defines = [],
        includes = [],
        include_prefix = "",
        strip_include_prefix = "",
        targets = [],
        rdc = False,
        split = True,
        compress = False):
    """Declares the actions that compile HIP sources. The arguments that are not described mean what hip_library's attributes do.

    Args:
      ctx: the context of a rule with hip_common's attrs, fragments and toolchains.
      srcs: Files: sources and private headers.
      hdrs: Files: public headers.
      deps: Targets with CcInfo, from an attribute with hip_common.aspect.
      implementation_deps: more such Targets.
      additional_compiler_inputs: Files.
      precompiled_header: a File, or None.
      name: what sets the outputs apart from those of the rule's other calls. The default is the rule's name.
      copts: a list of words.
      host_copts: a list of words.
      device_copts: a list of words.
      conlyopts: a list of words.
      defines: a list of macros.
      local_defines: a list of macros.
      includes: a list of directories, relative to the package.
      include_prefix: a path.
      strip_include_prefix: a path.
      targets: a list of GPU targets.
      rdc: a bool.
      split: a bool.
      compress: a bool.

    Returns:
      A struct with compilation_context, the CcCompilationContext for dependents; objects, the host
      objects of the HIP sources; and hip_info, a HipInfo. hip_common.create_library takes it.
    """
    name = name or ctx.label.name
    toolchain, cc_arguments = find_hip_toolchain(ctx), find_cc_toolchain(ctx)
    all_deps = deps + implementation_deps
    inherited = merge_hip_infos([dep[HipInfo] for dep in all_deps if HipInfo in dep])
    _refuse_other_toolkits(ctx, toolchain, inherited)

    sources = sort_sources(ctx, srcs)
    private_headers = sources.headers + ([precompiled_header] if precompiled_header and precompiled_header not in hdrs + sources.headers else [])
    toolkit = toolchain.runtime.label.workspace_name

    def compile_c(name, deps, **kwargs):
        """Returns a compilation context, its field of HipInfo, and the objects of any C sources."""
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
            **(cc_arguments | kwargs)
        )

        # The links that a prefix adds are headers too, and those are not all among the direct ones.
        known_deps = None if include_prefix or strip_include_prefix else deps
        return context, project_headers(context, [toolkit], known_deps, [ctx.attr._hip_host[HostToolchainInfo].runtime_headers]), outputs

    context, headers, c_outputs = compile_c(
        name + ".implementation" if implementation_deps else name,
        all_deps,
        srcs = sources.c,
        additional_inputs = additional_compiler_inputs,
        local_defines = local_defines,
        user_compile_flags = [option for option in copts + host_copts if option.startswith(("-D", "-U", "-I")) and len(option) > 2] + conlyopts,
    )
    public_context, public_headers, _ = compile_c(name, deps) if implementation_deps else (context, headers, None)
    compilation = new_compilation(
        ctx,
        name,
        toolchain,
        cc_arguments,
        context,
        headers.without_rocm if inherited.toolkits.to_list() in [[], [toolkit]] else None,
        additional_inputs = additional_compiler_inputs,
        compress = compress,
        copts = copts,
        dep_contexts = [dep[cc.info].compilation_context for dep in all_deps],
        device_copts = device_copts,
        header = precompiled_header,
        host_copts = host_copts,
        rdc = rdc,
        targets = targets,
    )
    compilation.precompiled.update(precompiled_headers(ctx, compilation, len(sources.hip)))

    if rdc and sources.hip:
        own_rdc, bitcode = compile_rdc(compilation, sources.hip)
        objects = own_rdc.objects.to_list()
        hip_info = merge_hip_infos([replace(HipInfo, merge_hip_infos([]), bitcode = bitcode, rdc = own_rdc), inherited])
    else:
        objects, code_objects, assembly = _compile_plain(compilation, sources.hip, split)
        hip_info = replace(HipInfo, inherited, assembly = assembly, code_objects = code_objects)
    target_lists = depset([tuple(compilation.targets)] if sources.hip else [], order = "preorder", transitive = [inherited.target_lists])
    toolkits = depset([toolkit], transitive = [inherited.toolkits])
    return struct(
        compilation_context = public_context,
        hip_info = replace(HipInfo, hip_info, headers = public_headers, target_lists = target_lists, targets = compilation.targets, toolkits = toolkits),
        objects = objects,
        _c_outputs = c_outputs,
        _compilation = compilation,
        _deps = all_deps,
    )
