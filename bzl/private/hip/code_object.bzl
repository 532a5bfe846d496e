"""The rule behind the hip_code_object macro."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/library.bzl", "bundle", "define_symbol", "gather")
load(":private/actions/source.bzl", "compile_all")
load(":private/hip/attributes.bzl", "HEADER_EXTENSIONS", "classify_sources", "expand_attribute")
load(":private/hip/common.bzl", "hip_common")
load(":private/hip/library.bzl", "COMPILE_ATTRS", "compile_arguments")
load(":private/hip/output_groups.bzl", "device_code", "output_groups")
load(":private/hip/providers.bzl", "HipInfo", "merge_device_code", "with_fields")
load(":private/hip/rdc.bzl", "link_code_objects")
load(":private/messages.bzl", "fail_for_target")
load(":private/tables.bzl", "HIP_EXTENSIONS")

visibility("private")

# Files of these kinds name their own GPU target.
_READY_EXTENSIONS = [".S", ".co", ".hipfb", ".hsaco", ".s"]

_HEADER = """// The bundle of {label}, for hipModuleLoadData.
#pragma once
#include <stddef.h>
#ifdef __cplusplus
extern "C" {{
#endif
extern const void* const {symbol};
extern const size_t {symbol}_size;
#ifdef __cplusplus
}}
#endif
"""

def _write_bundle(ctx, compiled, ready_files):
    """Declares the actions of the output, and returns the HipInfo with its code objects."""
    compilation, hip_info = compiled._compilation, compiled.hip_info
    if compilation.is_empty:
        hip_info = with_fields(HipInfo, hip_info, assembly = {}, code_objects = {})
    elif ready_files:
        if not compilation.targets:
            fail_for_target(ctx, "no GPU target is named, and no GPU was found", "name some with --@rules_rocm//bzl:targets")
        hip_info = with_fields(HipInfo, hip_info, code_objects = {target: [file] for target, file in gather(compilation, ready_files).items()})
    elif compilation.supports_split_compile and compilation.rdc:
        code_objects, assembly = link_code_objects(compilation, hip_info.rdc, hip_info.bitcode)
        hip_info = with_fields(HipInfo, hip_info, assembly = assembly, code_objects = code_objects)
    elif compilation.rdc and compilation.targets:
        fail_for_target(
            ctx,
            "its sources need a device link, which this clang cannot do for {} apart from a program".format(", ".join(compilation.targets)),
            "give it one source that includes the others, and no rdc dependency",
        )
    elif not compilation.supports_split_compile:
        ctx.actions.symlink(output = ctx.outputs.out, target_file = compile_all(compilation, compiled._sources[0], "device.hipfb", device_only = True))
        return hip_info
    bundle(compilation, compilation.user_label, {target: files[0] for target, files in hip_info.code_objects.items()}, ctx.outputs.out)
    return hip_info

def _library_of_symbol(ctx):
    """Returns the result of create_library for the bundle as a symbol, with the header that declares it."""
    symbol = ctx.attr.symbol
    if symbol[0].isdigit() or symbol.strip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"):
        fail_for_target(ctx, "symbol is {}, which is no name in C".format(repr(symbol)), "use letters, digits and \"_\"")
    header = ctx.actions.declare_file(ctx.outputs.out.basename + ".h", sibling = ctx.outputs.out)
    ctx.actions.write(header, _HEADER.format(label = ctx.label.name, symbol = symbol))
    compiled = hip_common.compile(
        ctx,
        name = ctx.label.name + ".symbol",
        hdrs = [header],
        defines = expand_attribute(ctx, "defines"),
        only_targets = ctx.attr.only_targets,
        targets = ctx.attr.targets,
    )
    objects = [] if compiled._compilation.is_empty else [define_symbol(compiled._compilation, ctx.outputs.out, symbol)]
    return hip_common.create_library(ctx, with_fields(struct, compiled, objects = objects), linkstatic = True)

def _hip_code_object_impl(ctx):
    ready_files = [file for file in ctx.files.srcs if "." + file.extension in _READY_EXTENSIONS]
    srcs = [file for file in ctx.files.srcs if "." + file.extension not in _READY_EXTENSIONS]
    sources = classify_sources(ctx, srcs)
    if sources.c:
        fail_for_target(ctx, "srcs has {}, and a code object holds only device code".format(sources.c[0].short_path), "move that source to a cc_library")
    if not sources.hip and not ready_files:
        fail_for_target(ctx, "srcs has no HIP source", "list the sources of its kernels, their assembly or their code objects")
    if sources.hip and ready_files:
        fail_for_target(ctx, "srcs has both {} and {}".format(sources.hip[0].short_path, ready_files[0].short_path), "give the HIP sources a hip_code_object of their own")

    # A bundle has one code object for each GPU target, so the code of several sources must be linked.
    has_rdc_deps = any([HipInfo in dep and dep[HipInfo].rdc for dep in ctx.attr.deps])
    needs_device_link = not ready_files and (len(sources.hip) > 1 or sources.hip[0].is_directory or has_rdc_deps)
    compiled = hip_common.compile(ctx, srcs = srcs, hdrs = ctx.files.hdrs, deps = ctx.attr.deps, rdc = needs_device_link, with_host = False, **compile_arguments(ctx))
    hip_info = _write_bundle(ctx, compiled, ready_files)
    own_code = device_code(hip_info.assembly, hip_info.code_objects, [] if compiled._compilation.is_empty else [ctx.outputs.out])

    # None of its code reaches a program's device link.
    hip_info = with_fields(HipInfo, hip_info, all_code = merge_device_code([own_code]), bitcode = {}, rdc = None)
    groups = output_groups(compiled._compilation, hip_info, own_code, compiled._validations)
    if not ctx.attr.symbol:
        return [DefaultInfo(files = depset([ctx.outputs.out]), runfiles = ctx.runfiles([ctx.outputs.out])), groups, hip_info]
    library = _library_of_symbol(ctx)
    return [
        DefaultInfo(files = depset([ctx.outputs.out]), runfiles = library.runfiles.merge(ctx.runfiles([ctx.outputs.out]))),
        groups,
        library.cc_info,
        with_fields(HipInfo, hip_info, target_lists = depset(order = "preorder")) if ctx.attr.only_targets else hip_info,
    ]

_SHARED_ATTRS = [
    "additional_compiler_inputs",
    "compress",
    "copts",
    "cuda",
    "cxxopts",
    "defines",
    "device_copts",
    "hdrs",
    "includes",
    "local_defines",
    "only_targets",
    "precompiled_header",
    "target_copts",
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
        "srcs": attr.label_list(
            allow_files = HIP_EXTENSIONS + _READY_EXTENSIONS + HEADER_EXTENSIONS,
            doc = """Private headers, and either HIP sources, or assembly (`.s`, `.S`) and prebuilt code objects (`.hsaco`, `.co`, `.hipfb`).
            Each of the latter names its own GPU target. Those that the build does not want are left out.""",
        ),
        "symbol": attr.string(doc = """Makes the target a library too, which defines the pointer `SYMBOL` to the bundle and its size, `SYMBOL_size`,
            for `hipModuleLoadData`. The header `NAME.hsaco.h` declares them."""),
    },
    fragments = hip_common.fragments,
    toolchains = hip_common.toolchains,
)
