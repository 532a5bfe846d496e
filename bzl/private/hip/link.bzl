"""hip_common.create_library, which turns compiled sources into a library as cc_library does."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/actions.bzl", "check_prebuilt")
load(":private/hip/aspect.bzl", "replace")
load(":private/hip/outputs.bzl", "output_groups")
load(":private/hip/providers.bzl", "HipInfo", "HostToolchainInfo", "RdcInfo")
load(":private/hip/rdc.bzl", "device_link")
load(":private/hip/toolchains.bzl", "has_feature")

def _linker_inputs(target):
    return target[cc.info].linking_context.linker_inputs

def _without_device_links(dep):
    return dep[HipInfo].rdc.other_linker_inputs if HipInfo in dep and dep[HipInfo].rdc else _linker_inputs(dep)

def _topological(direct, transitive):
    return depset(direct, order = "topological", transitive = transitive)

def _library(compilation, name, objects, c_outputs = None, **kwargs):
    """Returns a list of one library to link with these objects, or of none if there are no objects."""
    outputs = cc.common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects))
    if c_outputs:
        outputs = cc.common.merge_compilation_outputs(compilation_outputs = [outputs, c_outputs])
    if not outputs.objects and not outputs.pic_objects:
        return []
    linked = cc.common.create_linking_context_from_compilation_outputs(name = name, compilation_outputs = outputs, **(compilation.cc_arguments | kwargs))
    return [linked[1].library_to_link]

def _files(library):
    return [file for file in [library.static_library or library.pic_static_library, library.resolved_symlink_dynamic_library or library.dynamic_library] if file]

def _adopted(ctx, compilation):
    """Returns the linker inputs of libraries that the toolchain supplies.

    cc_shared_library drops those whose owner it cannot reach through attributes, so the library takes them as its own.
    """
    toolchain = compilation.toolchain
    targets = [toolchain.openmp] if compilation.uses_openmp else []
    if toolchain.runtime.label != ctx.attr._hip_runtime.label:
        targets.append(toolchain.runtime)
    return [linker_input for target in targets for linker_input in _linker_inputs(target).to_list()]

def create_library(ctx, compiled, *, linkopts = [], additional_linker_inputs = [], alwayslink = False, linkstatic = False, joins_rdc = False):
    """Archives and links what hip_common.compile made. The arguments that are not described mean what hip_library's attributes do.

    Args:
      ctx: the rule's context.
      compiled: the result of hip_common.compile.
      linkopts: a list of words.
      additional_linker_inputs: a list of Files.
      alwayslink: a bool.
      linkstatic: a bool.
      joins_rdc: a bool.

    Returns:
      A struct with the providers cc_info, hip_info and output_groups; files, a depset of the libraries;
      runfiles, those of the deps and of the HIP runtime; and gcov_notes, for InstrumentedFilesInfo.
    """
    compilation, deps, hip_info = compiled._compilation, compiled._deps, compiled.hip_info
    has_own_rdc = compilation.rdc and len(compiled.objects) > 0
    builtins = ctx.attr._hip_host[HostToolchainInfo].builtins
    adopted = _adopted(ctx, compilation)

    # Relocatable host objects refer to the device link by hidden symbols, so they cannot be in a shared library of their own.
    libraries = _library(
        compilation,
        compilation.name,
        [] if has_own_rdc and not compilation.supports_split_compile else compiled.objects,  # the device link holds them then
        compiled._c_outputs,
        additional_inputs = additional_linker_inputs + [builtins],
        alwayslink = alwayslink or has_own_rdc,
        disallow_dynamic_library = linkstatic or has_own_rdc or not has_feature(compilation.cc_arguments, "supports_dynamic_linker"),
        user_link_flags = linkopts + [builtins.path],
    )

    # The options go with the library, since cc_shared_library drops a linker input that has none.
    own = [cc.common.create_linker_input(
        owner = ctx.label,
        additional_inputs = depset(additional_linker_inputs + [file for each in adopted for file in each.additional_inputs]),
        libraries = depset(libraries + [library for each in adopted for library in each.libraries]),
        user_link_flags = [flag for each in adopted for flag in each.user_link_flags] + linkopts,
    )] if libraries or linkopts else []
    implicit = [_linker_inputs(ctx.attr._hip_host)]
    if compilation.toolchain.runtime.label == ctx.attr._hip_runtime.label or not own:
        implicit.insert(0, _linker_inputs(compilation.toolchain.runtime))

    bundled = [] if has_own_rdc else compiled.objects
    linker_inputs = _topological(own, [_linker_inputs(dep) for dep in deps] + implicit)
    if hip_info.rdc:
        rdc = replace(RdcInfo, hip_info.rdc, other_linker_inputs = _topological(own, [_without_device_links(dep) for dep in deps] + implicit))
        if has_own_rdc or (compilation.rdc or joins_rdc) and len(rdc.device_links) > 1:
            linked, code_objects, assembly = device_link(compilation, rdc, hip_info.bitcode)
            archive = _library(compilation, compilation.name + "_rdc", [linked], alwayslink = True, disallow_dynamic_library = True)
            link = cc.common.create_linker_input(owner = ctx.label, libraries = depset(archive))
            libraries = libraries + archive
            linker_inputs = _topological([link], [rdc.other_linker_inputs])
            rdc = replace(RdcInfo, rdc, device_links = [link])
            if compilation.rdc:
                bundled = [linked]
                hip_info = replace(HipInfo, hip_info, assembly = assembly, code_objects = code_objects)
        hip_info = replace(HipInfo, hip_info, rdc = rdc)

    checks = [check_prebuilt(compilation, hip_info.prebuilt)] if hip_info.prebuilt and (compilation.rdc or joins_rdc) else []
    runtimes = [compilation.toolchain.runtime] + ([compilation.toolchain.openmp] if compilation.uses_openmp else [])
    return struct(
        cc_info = cc.info(compilation_context = compiled.compilation_context, linking_context = cc.common.create_linking_context(linker_inputs = linker_inputs)),
        files = depset([file for library in libraries for file in _files(library)]),
        gcov_notes = compilation.gcov_notes or [],
        hip_info = hip_info,
        output_groups = output_groups(compilation, hip_info, bundled, checks),
        runfiles = ctx.runfiles().merge_all([target[DefaultInfo].default_runfiles for target in deps + runtimes]),
    )
