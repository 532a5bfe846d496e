"""The hip_library rule."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/attributes.bzl", "HEADER_EXTENSIONS", "LINKER_SCRIPT_EXTENSIONS", "expand_attribute")
load(":private/hip/common.bzl", "hip_common")
load(":private/hip/providers.bzl", "HipInfo")
load(":private/messages.bzl", "display_label", "fail_for_target")
load(":private/tables.bzl", "C_EXTENSIONS", "HIP_EXTENSIONS")

visibility("private")

def _linker_scripts(ctx):
    """Returns the linker scripts in deps, and checks the other deps, since an attribute cannot require "this provider or that extension"."""
    scripts = []
    for dep in ctx.attr.deps:
        if cc.info not in dep:
            files = [file for file in dep[DefaultInfo].files.to_list() if "." + file.extension in LINKER_SCRIPT_EXTENSIONS]
            if not files:
                fail_for_target(
                    ctx,
                    "{} is in deps, and is neither a library with CcInfo nor a linker script ({})".format(
                        display_label(dep.label),
                        ", ".join(LINKER_SCRIPT_EXTENSIONS),
                    ),
                    "put sources in srcs, and files that the program opens in data",
                )
            scripts += files
    return scripts

def compile_arguments(ctx):
    """Returns the arguments of hip_common.compile that hip_library and hip_code_object have in common."""
    return {
        "additional_compiler_inputs": ctx.files.additional_compiler_inputs,
        "compress": ctx.attr.compress,
        "copts": expand_attribute(ctx, "copts") + expand_attribute(ctx, "cxxopts") + ["-Xptxas=" + option for option in getattr(ctx.attr, "ptxasopts", [])],
        "cuda": ctx.attr.cuda,
        "only_targets": ctx.attr.only_targets,
        "precompiled_header": ctx.file.precompiled_header,
        "target_copts": {pattern: expand_attribute(ctx, "target_copts", options) for pattern, options in ctx.attr.target_copts.items()},
        "targets": ctx.attr.targets,
    } | {name: expand_attribute(ctx, name) for name in ["defines", "device_copts", "includes", "local_defines"]}

def _hip_library_impl(ctx):
    compiled = hip_common.compile(
        ctx,
        srcs = ctx.files.srcs,
        hdrs = ctx.files.hdrs + ctx.files.textual_hdrs,
        deps = [dep for dep in ctx.attr.deps if cc.info in dep],
        conlyopts = expand_attribute(ctx, "conlyopts"),
        host_copts = expand_attribute(ctx, "host_copts"),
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
        linkopts = expand_attribute(ctx, "linkopts"),
        linkstatic = ctx.attr.linkstatic,
    )
    return [
        library.cc_info,
        library.hip_info,
        library.output_groups,
        DefaultInfo(
            files = library.own_files if ctx.attr.is_linked_later else library.files,
            runfiles = ctx.runfiles(ctx.files.data).merge_all([library.runfiles] + [target[DefaultInfo].default_runfiles for target in ctx.attr.data]),
        ),
        coverage_common.instrumented_files_info(
            ctx,
            dependency_attributes = ["data", "deps", "implementation_deps"],
            source_attributes = ["hdrs", "srcs", "textual_hdrs"],
            **({"metadata_files": library.gcov_notes} if library.gcov_notes else {})
        ),
    ]

# The attributes that hip_binary and hip_test pass on to their library, and to no other target.
COMPILE_ATTRS = {
    "additional_compiler_inputs": attr.label_list(
        allow_files = True,
        doc = "Further inputs of each compile, such as files that `copts` name with `$(location)`.",
    ),
    "additional_linker_inputs": attr.label_list(
        allow_files = True,
        doc = "Further inputs of each link, such as files that `linkopts` name with `$(location)`.",
    ),
    "compress": attr.bool(doc = "Compresses the offload bundles. They stay plain before clang 18, and before HIP 6.2, which could not load them."),
    "conlyopts": attr.string_list(
        doc = "Options for C and assembly sources. Of `copts`, `cxxopts` and `host_copts`, those sources get only `-D`, `-U` and `-I`.",
    ),
    "copts": attr.string_list(doc = "Clang options for both host and device code. They are expanded and split as in `cc_library`."),
    "cuda": attr.bool(doc = """The sources are [CUDA](cuda.md), and are compiled as they are. `@rocm//:cuda_runtime` is then a dependency, and
        the options may be nvcc's."""),
    "cxxopts": attr.string_list(doc = "Further clang options for both host and device code. They follow `copts`."),
    "defines": attr.string_list(doc = "Macros for this target's sources and for every target that depends on it."),
    "deps": attr.label_list(
        allow_files = True,
        aspects = [hip_common.aspect],
        doc = "C++ and HIP libraries, and linker scripts. The HIP runtime is always a dependency.",
    ),
    "device_copts": attr.string_list(doc = "Clang options for device code only."),
    "hdrs": attr.label_list(allow_files = True, doc = "Headers for this target's sources and for every target that depends on it."),
    "host_copts": attr.string_list(doc = "Clang options for host code only."),
    "implementation_deps": attr.label_list(
        aspects = [hip_common.aspect],
        providers = [cc.info],
        doc = "Libraries whose headers and macros this target does not pass on to its dependents.",
    ),
    "include_prefix": attr.string(doc = "A prefix to add to the paths of `hdrs`, as in `cc_library`."),
    "includes": attr.string_list(doc = "Include directories, relative to the package, for this target's sources and for every target that depends on it."),
    "linkopts": attr.string_list(doc = "Options for every link that includes this target."),
    "local_defines": attr.string_list(doc = "Macros for this target's sources only."),
    "only_targets": attr.string_list(doc = """Keeps those of the GPU targets that match these [patterns](hip.md#code-for-some-gpus), such as `gfx90a` or
        `gfx94*`. If none does, a library has its headers but no objects and no `defines`, and a program is incompatible."""),
    "precompiled_header": attr.label(
        allow_single_file = True,
        doc = """A header that every HIP source of this target includes first, as with `-include`. The headers of C, C++ and the HIP runtime that it starts with are
        compiled once for all of them. It needs an include guard or `#pragma once`.""",
    ),
    "ptxasopts": attr.string_list(doc = "Internal. The attribute of rules_cuda."),
    "rdc": attr.bool(doc = """Compiles relocatable device code, as `-fgpu-rdc` does. It can use the device functions and variables of other `rdc`
        sources in this target and its dependencies. All of them need the same `targets` and wavefront size. An `rdc` library is always static."""),
    "split": attr.bool(
        default = True,
        doc = """Compiles each source in one action for each GPU target and one for the host. `False` uses a single action for each source.
        It has no effect with `rdc` or `target_copts`.""",
    ),
    "srcs": attr.label_list(
        allow_files = HIP_EXTENSIONS + C_EXTENSIONS + HEADER_EXTENSIONS,
        doc = """Sources and private headers. `.hip`, `.cu`, `.cc`, `.cpp`, `.cxx`, `.c++` and `.C` files are compiled as HIP, and so are those in a
        generated directory. `.c`, `.s`, `.S` and `.asm` files go to the C++ toolchain. Archives, objects and shared libraries belong in a `cc_import`.""",
    ),
    "strip_include_prefix": attr.string(doc = "A prefix to remove from the paths of `hdrs`, as in `cc_library`."),
    "target_copts": attr.string_list_dict(doc = """Maps patterns, as in `only_targets`, to clang options for the device code of the GPU targets that match.
        They follow `device_copts`."""),
    "targets": attr.string_list(doc = "The GPU targets, such as `gfx90a` or `gfx942:xnack+`. Overrides the `targets` flag and the toolkit's targets."),
    "textual_hdrs": attr.label_list(allow_files = True, doc = "The same as `hdrs`, since these rules never compile a header by itself."),
}

hip_library = rule(
    implementation = _hip_library_impl,
    doc = """Compiles HIP sources into a library. It provides `CcInfo`, so it can depend on `cc_*` targets, and they on it.

    ROCm's clang compiles the sources, with the C++ toolchain's options for host code. The C++ toolchain archives and links
    the objects, which are position-independent. As with `cc_library`, there is a static and a shared library.

    | Output group | Holds |
    |---|---|
    | `code_objects`, `assembly` | The `.hsaco` and `.s` files of every GPU target. They are empty if clang cannot compile each GPU target separately |
    | `llvm_ir` | The optimised IR of each source and GPU target |
    | `time_trace` | Clang's profile of each pass of each source, for Perfetto or `chrome://tracing` |
    | `code_objects_TARGET`, `assembly_TARGET`, `llvm_ir_TARGET`, `time_trace_TARGET` | Those of one GPU target. A `:` in its ID becomes `_`. There is also `time_trace_host` |
    | `resources` | A list of each kernel's registers, LDS, scratch and spills, as text and as JSON |
    | `transitive_code_objects`, `transitive_assembly`, `transitive_resources` | The same for the target and all of its dependencies |
    """,
    attrs = COMPILE_ATTRS | hip_common.attrs | {
        "alwayslink": attr.bool(doc = "Links all objects into a program, even those that nothing refers to."),
        "data": attr.label_list(allow_files = True, doc = "Files that the library needs at run time."),
        "is_linked_later": attr.bool(doc = "Internal. `cuda_objects` sets it, to keep the device link out of the default outputs."),
        "joins_rdc": attr.bool(doc = """Replaces the device links of several `rdc` dependencies by one. A program needs exactly one, so set it on a
            library between those dependencies and a `cc_binary`. `hip_binary` and `hip_test` always do this."""),
        "linkstatic": attr.bool(doc = "Builds no shared library, as in `cc_library`."),
        "part_of": attr.string(doc = "Internal. `hip_binary` and `hip_test` set it to their name, which error messages then show."),
    },
    fragments = hip_common.fragments,
    provides = [cc.info, HipInfo],
    toolchains = hip_common.toolchains,
)
