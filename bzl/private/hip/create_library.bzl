"""hip_common.create_library, which turns compiled sources into a library as cc_library does."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions.bzl", "check_prebuilt")
load(":private/hip/find_toolchains.bzl", "has_feature")
load(":private/hip/output_groups.bzl", "output_groups")
load(":private/hip/providers.bzl", "HipInfo", "HostToolchainInfo", "RdcInfo", "with_fields")
load(":private/hip/rdc.bzl", "device_link")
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
      libraries; `runfiles`, those of the dependencies and the HIP runtime; and `gcov_notes`, the `metadata_files` for `InstrumentedFilesInfo`.
    """
    compilation, deps, hip_info = compiled._compilation, compiled._deps, compiled.hip_info
    has_rdc_sources = compilation.rdc and len(compiled.objects) > 0
    builtins = ctx.attr._hip_host[HostToolchainInfo].builtins
    toolchain_inputs = _toolchain_linker_inputs(ctx, compilation)

    # Relocatable host objects refer to the device link by hidden symbols, so they cannot be in a shared library of their own.
    libraries = _link_objects(
        compilation,
        compilation.name,
        [] if has_rdc_sources and not compilation.supports_split_compile else compiled.objects,  # The device link's object then holds the host code too.
        compiled._c_outputs,
        additional_inputs = additional_linker_inputs + [builtins],
        alwayslink = alwayslink or has_rdc_sources,
        disallow_dynamic_library = linkstatic or has_rdc_sources or not has_feature(compilation.cc_kwargs, "supports_dynamic_linker"),
        user_link_flags = linkopts + [builtins.path],
    )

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

    files_with_device_code = [] if has_rdc_sources else compiled.objects
    linker_inputs = _topological(direct_inputs, [_linker_inputs(dep) for dep in deps] + implicit_inputs)

    # A program needs exactly one device link. A library that makes one therefore drops those of its dependencies.
    if hip_info.rdc:
        rdc = with_fields(
            RdcInfo,
            hip_info.rdc,
            other_linker_inputs = _topological(direct_inputs, [_without_device_links(dep) for dep in deps] + implicit_inputs),
        )
        if has_rdc_sources or (compilation.rdc or joins_rdc) and len(rdc.device_links) > 1:
            linked, code_objects, assembly = device_link(compilation, rdc, hip_info.bitcode)
            archive = _link_objects(compilation, compilation.name + "_rdc", [linked], alwayslink = True, disallow_dynamic_library = True)
            device_link_input = cc.common.create_linker_input(owner = ctx.label, libraries = depset(archive))
            libraries = libraries + archive
            linker_inputs = _topological([device_link_input], [rdc.other_linker_inputs])
            rdc = with_fields(RdcInfo, rdc, device_links = [device_link_input])
            if compilation.rdc:
                files_with_device_code = [linked]
                hip_info = with_fields(HipInfo, hip_info, assembly = assembly, code_objects = code_objects)
        hip_info = with_fields(HipInfo, hip_info, rdc = rdc)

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
        output_groups = output_groups(compilation, hip_info, files_with_device_code, checks + compiled._validations),
        runfiles = ctx.runfiles().merge_all(runfiles),
    )
