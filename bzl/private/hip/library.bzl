"""hip_library."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/attributes.bzl", "C_SOURCES", "HEADERS", "HIP_SOURCES", "LINKER_SCRIPTS", "expand")
load(":private/hip/common.bzl", "hip_common")
load(":private/hip/providers.bzl", "HipInfo")
load(":private/messages.bzl", "display_label", "refuse_target")

# The attributes whose targets $(location) may name, beside srcs and deps.
_LOCATED = ["additional_compiler_inputs", "additional_linker_inputs", "data", "hdrs", "implementation_deps", "textual_hdrs"]

def _linker_scripts(ctx):
    """An attribute cannot ask for either a provider or a kind of file, so this checks the deps."""
    scripts = []
    for dep in ctx.attr.deps:
        if cc.info not in dep:
            files = [file for file in dep[DefaultInfo].files.to_list() if "." + file.extension in LINKER_SCRIPTS]
            if not files:
                refuse_target(
                    ctx,
                    "{} is in deps, and is neither a library with CcInfo nor a linker script ({})".format(display_label(dep.label), ", ".join(LINKER_SCRIPTS)),
                    "put sources in srcs, and files that the program opens in data",
                )
            scripts += files
    return scripts

def _words(ctx, attribute):
    located = [target for name in _LOCATED for target in getattr(ctx.attr, name, [])]
    return expand(ctx, attribute, located)

def compile_arguments(ctx):
    """Returns the arguments of hip_common.compile that hip_library and hip_code_object have in common."""
    return {
        "additional_compiler_inputs": ctx.files.additional_compiler_inputs,
        "compress": ctx.attr.compress,
        "copts": _words(ctx, "copts") + _words(ctx, "cxxopts"),
        "precompiled_header": ctx.file.precompiled_header,
        "srcs": ctx.files.srcs,
        "targets": ctx.attr.targets,
    } | {name: _words(ctx, name) for name in ["defines", "device_copts", "includes", "local_defines"]}

def _hip_library_impl(ctx):
    compiled = hip_common.compile(
        ctx,
        hdrs = ctx.files.hdrs + ctx.files.textual_hdrs,
        deps = [dep for dep in ctx.attr.deps if cc.info in dep],
        conlyopts = _words(ctx, "conlyopts"),
        host_copts = _words(ctx, "host_copts"),
        implementation_deps = ctx.attr.implementation_deps,
        include_prefix = ctx.attr.include_prefix,
        rdc = ctx.attr.rdc,
        split = ctx.attr.split,
        strip_include_prefix = ctx.attr.strip_include_prefix,
        **compile_arguments(ctx)
    )
    library = hip_common.create_library(
        ctx,
        compiled,
        additional_linker_inputs = ctx.files.additional_linker_inputs + _linker_scripts(ctx),
        alwayslink = ctx.attr.alwayslink,
        joins_rdc = ctx.attr.joins_rdc,
        linkopts = _words(ctx, "linkopts"),
        linkstatic = ctx.attr.linkstatic,
    )
    return [
        library.cc_info,
        library.hip_info,
        library.output_groups,
        DefaultInfo(
            files = library.files,
            runfiles = ctx.runfiles(ctx.files.data).merge_all([library.runfiles] + [target[DefaultInfo].default_runfiles for target in ctx.attr.data]),
        ),
        coverage_common.instrumented_files_info(
            ctx,
            dependency_attributes = ["data", "deps", "implementation_deps"],
            source_attributes = ["hdrs", "srcs", "textual_hdrs"],
            **({"metadata_files": library.gcov_notes} if library.gcov_notes else {})
        ),
    ]

# What hip_binary and hip_test pass on to their library, and to no other target.
COMPILE_ATTRS = {
    "additional_compiler_inputs": attr.label_list(allow_files = True, doc = "Files that the options of a compile name."),
    "additional_linker_inputs": attr.label_list(allow_files = True, doc = "Files that linkopts name."),
    "compress": attr.bool(doc = "Compresses the bundles, if clang can."),
    "conlyopts": attr.string_list(doc = "Options for the C and assembly sources."),
    "copts": attr.string_list(doc = "Options for host and device code."),
    "cxxopts": attr.string_list(doc = "More options for host and device code."),
    "defines": attr.string_list(doc = "Macros for these sources and all that depend on them."),
    "deps": attr.label_list(allow_files = True, aspects = [hip_common.aspect], doc = "C++ and HIP libraries, and linker scripts."),
    "device_copts": attr.string_list(doc = "Options for device code only."),
    "hdrs": attr.label_list(allow_files = True, doc = "Headers for these sources and all that depend on them."),
    "host_copts": attr.string_list(doc = "Options for host code only."),
    "implementation_deps": attr.label_list(aspects = [hip_common.aspect], providers = [cc.info], doc = "Libraries whose headers and macros dependents do not get."),
    "include_prefix": attr.string(doc = "As in cc_library."),
    "includes": attr.string_list(doc = "Include directories for these sources and all that depend on them."),
    "linkopts": attr.string_list(doc = "Options for the links of all that depend on it."),
    "local_defines": attr.string_list(doc = "Macros for these sources only."),
    "precompiled_header": attr.label(allow_single_file = True, doc = "A header that every HIP source of this target includes first. It is compiled once for them all."),
    "rdc": attr.bool(doc = "Makes the device code relocatable, so that it can call that of other sources."),
    "split": attr.bool(default = True, doc = "False compiles all targets of a source in one action."),
    "srcs": attr.label_list(
        allow_files = HIP_SOURCES + C_SOURCES + HEADERS,
        doc = "Sources and private headers. C and assembly go to the C++ toolchain, and all others are compiled as HIP.",
    ),
    "strip_include_prefix": attr.string(doc = "As in cc_library."),
    "targets": attr.string_list(doc = "The GPU targets, in place of those of the flag or the configuration."),
    "textual_hdrs": attr.label_list(allow_files = True, doc = "The same as hdrs, since no header is compiled alone."),
}

hip_library = rule(
    implementation = _hip_library_impl,
    doc = "A library of HIP sources, which any C++ rule can depend on.",
    attrs = COMPILE_ATTRS | hip_common.attrs | {
        "alwayslink": attr.bool(doc = "Links all objects, even those that nothing refers to."),
        "data": attr.label_list(allow_files = True, doc = "Files needed at run time."),
        "joins_rdc": attr.bool(doc = "Joins the device links of several rdc dependencies, as hip_binary does."),
        "linkstatic": attr.bool(doc = "Makes no shared library, as in cc_library."),
        "part_of": attr.string(doc = "hip_binary and hip_test set it to their own name, which messages then give."),
    },
    fragments = hip_common.fragments,
    provides = [cc.info, HipInfo],
    toolchains = hip_common.toolchains,
)
