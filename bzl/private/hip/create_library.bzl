"""hip_common.create_library, which turns compiled sources into a library as cc_library does."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/library.bzl", "check_prebuilt")
load(":private/hip/bundle_placement.bzl", "has_linker_script")
load(":private/hip/find_toolchains.bzl", "has_feature")
load(":private/hip/output_groups.bzl", "device_code", "output_groups")
load(":private/hip/providers.bzl", "HipInfo", "HostToolchainInfo", "RdcInfo", "merge_device_code", "with_fields")
load(":private/hip/rdc.bzl", "device_link")
load(":private/tables.bzl", "RPATH_DEPTHS")
load(":private/toolkit/runfiles.bzl", "kernel_runfiles")

visibility("private")

def _linker_inputs(target):
    return target[cc.info].linking_context.linker_inputs

def _without_device_links(dep):
    return dep[HipInfo].rdc.other_linker_inputs if HipInfo in dep and dep[HipInfo].rdc else _linker_inputs(dep)

def _topological(direct, transitive):
    return depset(direct, order = "topological", transitive = transitive)

def _link_objects(compilation, name, objects, c_outputs = None, **kwargs):
    """Returns a list of the one LibraryToLink that holds these objects, or [] if there are no objects."""
    outputs = cc.common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects))
    if c_outputs:
        outputs = cc.common.merge_compilation_outputs(compilation_outputs = [outputs, c_outputs])
    if not outputs.objects and not outputs.pic_objects:
        return []
    linked = cc.common.create_linking_context_from_compilation_outputs(name = name, compilation_outputs = outputs, **(compilation.cc_kwargs | kwargs))
    return [linked[1].library_to_link]

def _library_files(library):
    return [
        file
        for file in [library.static_library or library.pic_static_library, library.resolved_symlink_dynamic_library or library.dynamic_library]
        if file
    ]

def _toolchain_linker_inputs(ctx, compilation):
    """Returns the linker inputs that come from the HIP toolchain: OpenMP, and the runtime of a registered toolchain.

    cc_shared_library drops a linker input whose owner it cannot reach through attributes. The caller therefore copies
    these into the library's own linker input.
    """
    toolchain = compilation.toolchain
    targets = [toolchain.openmp] if compilation.uses_openmp else []
    if toolchain.runtime.label != ctx.attr._hip_runtime.label:
        targets.append(toolchain.runtime)
    return [linker_input for target in targets for linker_input in _linker_inputs(target).to_list()]

def _replace_device_links(ctx, compilation, hip_info, rdc, joins_rdc):
    """Declares one device link for all relocatable code so far. Returns the new RdcInfo, and the dicts of code objects and assembly.

    In rules_cuda, a cc_binary may depend on both a library and its dependency, and so gets both of their device links. The link of a
    cuda_library is therefore an ordinary archive that a symbol pulls in. The dependent's comes first and defines both symbols.
    """
    letters = "".join([letter for letter in compilation.name.elems() if letter.isalnum()])
    symbol = "rocm_device_link_{}_{}".format(letters, hash(str(ctx.label) + compilation.name) & 0xffffffff)
    rdc = with_fields(RdcInfo, rdc, link_symbols = depset([symbol], transitive = [rdc.link_symbols]))
    linked, code_objects, assembly = device_link(compilation, rdc, hip_info.bitcode)
    is_pulled = compilation.cuda and joins_rdc and compilation.supports_split_compile
    archive = _link_objects(compilation, compilation.name + "_rdc", [linked], alwayslink = not is_pulled, disallow_dynamic_library = True)
    link = cc.common.create_linker_input(owner = ctx.label, libraries = depset(archive), user_link_flags = ["-Wl,-u," + symbol] if is_pulled else [])
    pulled_links = _topological([link] if is_pulled else [], [rdc.pulled_links])
    rdc = with_fields(RdcInfo, rdc, device_links = [link], linked_code = device_code(assembly, code_objects, [linked]), pulled_links = pulled_links)
    return rdc, code_objects, assembly

def _without_bundle_placement(ctx, linker_inputs):
    placing = _linker_inputs(ctx.attr._hip_host).to_list()
    others = [linker_input for linker_input in linker_inputs.to_list() if linker_input not in placing]
    return _topological(others + [ctx.attr._hip_host[HostToolchainInfo].plain_linker_input], [])

def _rpaths_for_deep_package(ctx, targets):
    """Returns the options that extend the toolkit's run paths to a package that lies deeper than they reach."""
    depth = len(ctx.label.package.split("/")) + len(ctx.label.name.split("/")) + 2  # Another repository's outputs are two levels deeper.
    if depth < RPATH_DEPTHS:
        return []
    flags = [flag for linker_input in _topological([], [_linker_inputs(target) for target in targets]).to_list() for flag in linker_input.user_link_flags]
    return [flag.replace("$ORIGIN/", "$ORIGIN/" + "../" * (depth + 1 - RPATH_DEPTHS)) for flag in flags if "$ORIGIN/" in flag and "/rocm/rocm" in flag]

def create_library(ctx, compiled, *, linkopts = [], additional_linker_inputs = [], alwayslink = False, linkstatic = False, joins_rdc = False):
    """Archives and links the objects of `hip_common.compile`, and declares the device link if one is needed.

    An argument means what the [`hip_library`](#hip_library) attribute of the same name does.

    Args:
      ctx: The rule's context.
      compiled: The result of `hip_common.compile`.
      linkopts: Options for every link that includes the library. They are not expanded or split.
      additional_linker_inputs: A list of `File`s that each link may read.
      alwayslink: Whether a program gets all objects, even those that nothing refers to.
      linkstatic: Whether to build no shared library.
      joins_rdc: Whether to replace the device links of several `rdc` dependencies by one.

    Returns:
      A struct. The rule should return its providers `cc_info`, `hip_info` and `output_groups`. The other fields are `files`, a depset of the
      libraries; `own_files`, the same without the device link; `runfiles`, those of the dependencies and the HIP runtime; and `gcov_notes`, the `metadata_files` for `InstrumentedFilesInfo`.
    """
    compilation, deps, hip_info = compiled._compilation, compiled._deps, compiled.hip_info
    has_rdc_sources = compilation.rdc and len(compiled.objects) > 0
    host = ctx.attr._hip_host[HostToolchainInfo]
    linkopts = linkopts + _rpaths_for_deep_package(ctx, deps + [compilation.toolchain.runtime])
    toolchain_inputs = _toolchain_linker_inputs(ctx, compilation)

    # Relocatable host objects refer to the device link by hidden symbols, so they cannot be in a shared library of their own.
    libraries = _link_objects(
        compilation,
        compilation.name,
        [] if has_rdc_sources and not compilation.supports_split_compile else compiled.objects,  # The device link's object then holds the host code too.
        compiled._c_outputs,
        additional_inputs = additional_linker_inputs + [host.builtins] + host.placement.inputs,
        alwayslink = alwayslink or has_rdc_sources,
        disallow_dynamic_library = linkstatic or has_rdc_sources or not has_feature(compilation.cc_kwargs, "supports_dynamic_linker"),
        user_link_flags = linkopts + [host.builtins.path] + ([] if has_linker_script(linkopts) else host.placement.linkopts),
    ) + [
        cc.common.create_library_to_link(alwayslink = alwayslink, static_library = archive, **compilation.cc_kwargs)
        for archive in compiled._archives
    ]
    own_files = [file for library in libraries for file in _library_files(library)]

    # The options go with the library, since cc_shared_library drops a linker input that has none.
    direct_inputs = [cc.common.create_linker_input(
        owner = ctx.label,
        additional_inputs = depset(additional_linker_inputs + [file for linker_input in toolchain_inputs for file in linker_input.additional_inputs]),
        libraries = depset(libraries + [library for linker_input in toolchain_inputs for library in linker_input.libraries]),
        user_link_flags = [flag for linker_input in toolchain_inputs for flag in linker_input.user_link_flags] + linkopts,
    )] if libraries or linkopts else []
    implicit_inputs = [_linker_inputs(ctx.attr._hip_host)]
    if compilation.toolchain.runtime.label == ctx.attr._hip_runtime.label or not direct_inputs:
        implicit_inputs.insert(0, _linker_inputs(compilation.toolchain.runtime))

    own_code = device_code(hip_info.assembly, hip_info.code_objects, [] if has_rdc_sources else compiled.objects + compiled._archives)
    hip_info = with_fields(HipInfo, hip_info, all_code = merge_device_code([own_code, hip_info.all_code]))
    linker_inputs = _topological(direct_inputs, [_linker_inputs(dep) for dep in deps] + implicit_inputs)

    # A program needs exactly one device link. A library that makes one therefore drops those of its dependencies.
    if hip_info.rdc:
        below = [_without_device_links(dep) for dep in deps] + implicit_inputs
        rdc = with_fields(RdcInfo, hip_info.rdc, other_linker_inputs = _topological(direct_inputs, below))
        if has_rdc_sources or (compilation.rdc or joins_rdc) and len(rdc.device_links) > 1:
            rdc, code_objects, assembly = _replace_device_links(ctx, compilation, hip_info, rdc, joins_rdc)
            libraries = libraries + list(rdc.device_links[0].libraries)
            linker_inputs = _topological(direct_inputs, [_topological(rdc.device_links, [rdc.pulled_links] + below)])
            if compilation.rdc:
                own_code = rdc.linked_code
                hip_info = with_fields(HipInfo, hip_info, assembly = assembly, code_objects = code_objects)
        hip_info = with_fields(HipInfo, hip_info, rdc = rdc)
    if has_linker_script(linkopts):
        linker_inputs = _without_bundle_placement(ctx, linker_inputs)

    checks = [check_prebuilt(compilation, hip_info.prebuilt)] if hip_info.prebuilt and (compilation.rdc or joins_rdc) else []
    runtimes = [compilation.toolchain.runtime] + ([compilation.toolchain.openmp] if compilation.uses_openmp else [])
    runfiles = [target[DefaultInfo].default_runfiles for target in deps + runtimes]

    # ROCm's libraries bring their kernels for the toolkit's GPU targets. This code may be built for others too.
    chosen = compilation.toolchain.gpu_targets.chosen
    other_targets = [target for targets in hip_info.target_lists.to_list() for target in targets if target not in chosen]
    if other_targets:
        runfiles.append(kernel_runfiles(ctx, compilation.output_dir, hip_info.library_kernels.to_list(), other_targets))
    return struct(
        cc_info = cc.info(
            compilation_context = compiled.compilation_context,
            linking_context = cc.common.create_linking_context(linker_inputs = linker_inputs),
        ),
        files = depset([file for library in libraries for file in _library_files(library)]),
        gcov_notes = compilation.gcov_notes or [],
        hip_info = hip_info,
        output_groups = output_groups(compilation, hip_info, own_code, checks + compiled._validations),
        own_files = depset(own_files),
        runfiles = ctx.runfiles().merge_all(runfiles),
    )
