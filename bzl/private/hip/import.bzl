"""The hip_import rule."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/attributes.bzl", "expand_attribute")
load(":private/hip/common.bzl", "hip_common")
load(":private/hip/compile.bzl", "with_archive")
load(":private/hip/library.bzl", "COMPILE_ATTRS")
load(":private/hip/providers.bzl", "HipInfo")
load(":private/messages.bzl", "fail_for_target")

visibility("private")

def _hip_import_impl(ctx):
    archives = ctx.files.static_library
    if len(archives) > 1 or [archive for archive in archives if archive.extension not in ["a", "lo"]]:
        fail_for_target(ctx, "static_library is not one archive", "name one file that ends in .a. A shared library belongs in a cc_import")
    compiled = hip_common.compile(
        ctx,
        hdrs = ctx.files.hdrs,
        deps = ctx.attr.deps,
        only_targets = ctx.attr.only_targets,
        rdc = ctx.attr.rdc,
        strip_include_prefix = ctx.attr.strip_include_prefix,
        targets = ctx.attr.targets,
        **{name: expand_attribute(ctx, name) for name in ["defines", "device_copts", "includes"]}
    )
    if archives and not compiled._compilation.is_empty:
        compiled = with_archive(compiled, archives[0])
    library = hip_common.create_library(ctx, compiled, alwayslink = ctx.attr.alwayslink, linkopts = expand_attribute(ctx, "linkopts"))

    # The archive's code may call a dependent's, so its own device link is no default output.
    return [library.cc_info, library.hip_info, library.output_groups, DefaultInfo(files = library.own_files, runfiles = library.runfiles)]

hip_import = rule(
    implementation = _hip_import_impl,
    doc = """Imports a prebuilt archive of HIP code, as `cc_import` does for C++.

    With `rdc`, its device code joins the program's device link, and all of its objects are linked. The build refuses an archive that lacks
    one of the GPU targets, or that a newer LLVM than the toolkit's has compiled.
    """,
    attrs = {name: COMPILE_ATTRS[name] for name in ["defines", "hdrs", "includes", "linkopts", "only_targets", "strip_include_prefix", "targets"]} | hip_common.attrs | {
        "alwayslink": attr.bool(doc = "Links all objects into a program, even those that nothing refers to."),
        "deps": attr.label_list(aspects = [hip_common.aspect], providers = [cc.info], doc = "The libraries that it needs. The HIP runtime is always one."),
        "device_copts": attr.string_list(doc = "The options that its device code was compiled with, where the device link needs them, such as `-mwavefrontsize64`."),
        "rdc": attr.bool(doc = "Whether it was compiled with `-fgpu-rdc`."),
        "static_library": attr.label(allow_files = True, mandatory = True, doc = "The archive."),
    },
    fragments = hip_common.fragments,
    provides = [cc.info, HipInfo],
    toolchains = hip_common.toolchains,
)
