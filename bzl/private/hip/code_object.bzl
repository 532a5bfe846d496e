"""The rule behind the hip_code_object macro."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions.bzl", "bundle", "compile_all")
load(":private/hip/attributes.bzl", "HEADER_EXTENSIONS", "classify_sources")
load(":private/hip/common.bzl", "hip_common")
load(":private/hip/library.bzl", "COMPILE_ATTRS", "compile_arguments")
load(":private/hip/output_groups.bzl", "output_groups")
load(":private/hip/providers.bzl", "HipInfo", "with_fields")
load(":private/hip/rdc.bzl", "link_code_objects")
load(":private/messages.bzl", "fail_for_target")
load(":private/tables.bzl", "HIP_EXTENSIONS")

visibility("private")

def _hip_code_object_impl(ctx):
    sources = classify_sources(ctx, ctx.files.srcs)
    if sources.c:
        fail_for_target(ctx, "srcs has {}, and a code object holds only device code".format(sources.c[0].short_path), "move that source to a cc_library")
    if not sources.hip:
        fail_for_target(ctx, "srcs has no HIP source", "list the sources of its kernels")

    # A bundle has one code object for each GPU target, so the code of several sources must be linked.
    needs_device_link = len(sources.hip) > 1 or sources.hip[0].is_directory or any([HipInfo in dep and dep[HipInfo].rdc for dep in ctx.attr.deps])
    compiled = hip_common.compile(ctx, hdrs = ctx.files.hdrs, deps = ctx.attr.deps, rdc = needs_device_link, with_host = False, **compile_arguments(ctx))
    compilation, hip_info = compiled._compilation, compiled.hip_info
    if compilation.supports_split_compile:
        if needs_device_link:
            code_objects, assembly = link_code_objects(compilation, hip_info.rdc, hip_info.bitcode)
            hip_info = with_fields(HipInfo, hip_info, assembly = assembly, code_objects = code_objects)
        bundle(compilation, compilation.user_label, {target: files[0] for target, files in hip_info.code_objects.items()}, ctx.outputs.out)
    elif needs_device_link and compilation.targets:
        fail_for_target(
            ctx,
            "its sources need a device link, which this clang cannot do for {} apart from a program".format(", ".join(compilation.targets)),
            "give it one source that includes the others, and no rdc dependency",
        )
    else:
        bundled = compile_all(compilation, compiled._sources[0], "device.hipfb", device_only = True)
        ctx.actions.symlink(output = ctx.outputs.out, target_file = bundled)
    return [
        DefaultInfo(files = depset([ctx.outputs.out]), runfiles = ctx.runfiles([ctx.outputs.out])),
        output_groups(compilation, hip_info, [ctx.outputs.out], compiled._validations),
        with_fields(HipInfo, hip_info, bitcode = {}, rdc = None),  # None of its code reaches a program's link.
    ]

_SHARED_ATTRS = [
    "additional_compiler_inputs",
    "compress",
    "copts",
    "cxxopts",
    "defines",
    "device_copts",
    "hdrs",
    "includes",
    "local_defines",
    "precompiled_header",
    "srcs",
    "targets",
]

hip_code_object = rule(
    implementation = _hip_code_object_impl,
    doc = """Compiles kernels into `NAME.hsaco` for `hipModuleLoad`: one offload bundle with each GPU target's code, as `hipcc --genco` makes it.

    Host code is not compiled. Several sources, a directory of sources, or an `rdc` dependency are linked as relocatable
    device code, which needs a clang that can compile each GPU target separately. It has the output groups of `hip_library`.
    """,
    attrs = {name: COMPILE_ATTRS[name] for name in _SHARED_ATTRS} | hip_common.attrs | {
        "deps": attr.label_list(
            aspects = [hip_common.aspect],
            providers = [cc.info],
            doc = "Libraries. The device code of `rdc` libraries is linked in. Of any other, only the headers are used.",
        ),
        "out": attr.output(doc = "The name of the output file. The default is `NAME.hsaco`."),
        "srcs": attr.label_list(allow_files = HIP_EXTENSIONS + HEADER_EXTENSIONS, doc = "HIP sources and private headers."),
    },
    fragments = hip_common.fragments,
    toolchains = hip_common.toolchains,
)
