"""A rule of this project's own, which compiles one kernel source once for each of several types."""

load("@rules_rocm//bzl:defs.bzl", "HipInfo", "hip_common")

def _hip_instances_impl(ctx):
    sources = []
    for element in ctx.attr.types:
        source = ctx.actions.declare_file("{}_{}.hip".format(ctx.label.name, element))
        ctx.actions.expand_template(template = ctx.file.template, output = source, substitutions = {"ELEMENT": element})
        sources.append(source)
    compiled = hip_common.compile(ctx, srcs = sources, hdrs = ctx.files.hdrs, deps = ctx.attr.deps)
    library = hip_common.create_library(ctx, compiled)
    return [library.cc_info, library.hip_info, library.output_groups, DefaultInfo(files = library.files, runfiles = library.runfiles)]

hip_instances = rule(
    implementation = _hip_instances_impl,
    attrs = hip_common.attrs | {
        "deps": attr.label_list(aspects = [hip_common.aspect]),
        "hdrs": attr.label_list(allow_files = True),
        "template": attr.label(allow_single_file = True, doc = "A HIP source, in which ELEMENT stands for the type."),
        "types": attr.string_list(),
    },
    fragments = hip_common.fragments,
    toolchains = hip_common.toolchains,
)

def _code_objects_impl(ctx):
    by_target = ctx.attr.library[HipInfo].code_objects
    return [DefaultInfo(files = depset([file for files in by_target.values() for file in files]))]

code_objects = rule(
    implementation = _code_objects_impl,
    doc = "The code objects of any HIP target, as plain files.",
    attrs = {"library": attr.label(providers = [HipInfo])},
)
