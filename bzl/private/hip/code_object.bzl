"""The rule behind hip_code_object."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/actions.bzl", "bundle", "compile_bundle")
load(":private/hip/aspect.bzl", "replace")
load(":private/hip/attributes.bzl", "HEADERS", "HIP_SOURCES", "sort_sources")
load(":private/hip/common.bzl", "hip_common")
load(":private/hip/library.bzl", "COMPILE_ATTRS", "compile_arguments")
load(":private/hip/outputs.bzl", "output_groups")
load(":private/hip/providers.bzl", "HipInfo")
load(":private/hip/rdc.bzl", "link_code_objects")
load(":private/messages.bzl", "refuse_target")

def _hip_code_object_impl(ctx):
    sources = sort_sources(ctx, ctx.files.srcs)
    if sources.c:
        refuse_target(ctx, "srcs has {}, and a code object holds only device code".format(sources.c[0].short_path), "move that source to a cc_library")
    if not sources.hip:
        refuse_target(ctx, "srcs has no HIP source", "list the sources of its kernels")

    # A module has one code object for each target, so the code of several sources must be linked.
    links = len(sources.hip) > 1 or sources.hip[0].is_directory or any([HipInfo in dep and dep[HipInfo].rdc for dep in ctx.attr.deps])
    compiled = hip_common.compile(ctx, hdrs = ctx.files.hdrs, deps = ctx.attr.deps, rdc = links, **compile_arguments(ctx))
    compilation, hip_info = compiled._compilation, compiled.hip_info
    if compilation.supports_split_compile:
        if links:
            code_objects, assembly = link_code_objects(compilation, hip_info.rdc, hip_info.bitcode)
            hip_info = replace(HipInfo, hip_info, assembly = assembly, code_objects = code_objects)
        bundle(compilation, {target: files[0] for target, files in hip_info.code_objects.items()}, ctx.outputs.out)
    elif links and compilation.targets:
        refuse_target(
            ctx,
            "its sources need a device link, which this clang cannot do for {} apart from a program".format(", ".join(compilation.targets)),
            "give it one source that includes the others, and no rdc dependency",
        )
    else:
        compile_bundle(compilation, sources.hip[0], ctx.outputs.out)
    return [
        DefaultInfo(files = depset([ctx.outputs.out]), runfiles = ctx.runfiles([ctx.outputs.out])),
        output_groups(compilation, hip_info, [ctx.outputs.out]),
        replace(HipInfo, hip_info, bitcode = {}, rdc = None),  # it passes no code on to a program's link
    ]

_SHARED_ATTRS = ["additional_compiler_inputs", "compress", "copts", "cxxopts", "defines", "device_copts", "hdrs", "includes", "local_defines", "precompiled_header", "srcs", "targets"]

hip_code_object = rule(
    implementation = _hip_code_object_impl,
    attrs = {name: COMPILE_ATTRS[name] for name in _SHARED_ATTRS} | hip_common.attrs | {
        "deps": attr.label_list(aspects = [hip_common.aspect], providers = [cc.info], doc = "Libraries of headers, and rdc libraries."),
        "out": attr.output(),
        "srcs": attr.label_list(allow_files = HIP_SOURCES + HEADERS, doc = "HIP sources and private headers."),
    },
    fragments = hip_common.fragments,
    toolchains = hip_common.toolchains,
)
