"""hip_library."""

load("@local_config_rocm//rocm:cc.bzl", "cc")
load(":private/hip/options.bzl", "expand", "include_dirs", "new_build")
load(":private/hip/rdc.bzl", "compile_parts", "is_device_link", "link_parts")
load(":private/hip/steps.bzl", "bundle", "compile_assembly", "compile_device", "compile_host", "compile_whole", "file_name")

_HIP_TOOLCHAIN = Label(":toolchain_type")
_CC_TOOLCHAIN = Label("@bazel_tools//tools/cpp:toolchain_type")

_SOURCES = [".hip", ".cu", ".cc", ".cpp", ".cxx", ".c++", ".C"]
_HEADERS = [".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".H"]

def _cc_arguments(ctx):
    """The user's C++ toolchain only archives the objects."""
    toolchain = ctx.toolchains[_CC_TOOLCHAIN]
    if hasattr(toolchain, "cc_provider_in_toolchain"):
        toolchain = toolchain.cc
    elif ctx.attr._cc_toolchain:  # Bazel 6 resolves C++ toolchains only on request
        toolchain = ctx.attr._cc_toolchain[cc.common.CcToolchainInfo]
    if not toolchain:
        fail("{} needs a C++ toolchain to archive its objects, and none is registered for this platform".format(ctx.label))
    features = cc.common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features + ["header_modules", "module_maps", "parse_headers"],
    )
    return {"actions": ctx.actions, "cc_toolchain": toolchain, "feature_configuration": features}

def _archive(ctx, cc_arguments, name, objects, alwayslink, parts = []):
    """Returns a linker input with these objects, and its files."""
    outputs = cc.common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects))
    library = cc.common.create_linking_context_from_compilation_outputs(
        name = name,
        alwayslink = alwayslink,
        compilation_outputs = outputs,
        disallow_dynamic_library = True,
        **cc_arguments
    )[1].library_to_link
    linker_input = cc.common.create_linker_input(owner = ctx.label, libraries = depset([library]), additional_inputs = depset(parts))
    return linker_input, [library.static_library or library.pic_static_library]

def _compile_sources(build, sources, split):
    """Returns the objects; and by target, lists of code objects and of assembly."""
    objects, code_objects, assembly = [], {}, {}
    for source in sources:
        own = {target: compile_device(build, source, target, ".hsaco") for target in build.targets} if build.splits else {}
        objects.append(compile_host(build, source, ".o", bundle(build, own)) if own and split else compile_whole(build, source, ".o"))
        for target, file in own.items():
            code_objects.setdefault(target, []).append(file)
            assembly.setdefault(target, []).append(compile_assembly(build, source, target))
    return objects, code_objects, assembly

def _output_groups(**kinds):
    groups = {}
    for kind, by_target in kinds.items():
        groups[kind] = depset([file for files in by_target.values() for file in files])
        groups |= {"{}_{}".format(kind, file_name(target)): depset(files) for target, files in by_target.items()}
    return OutputGroupInfo(**groups)

def _hip_library_impl(ctx):
    toolchain = ctx.toolchains[_HIP_TOOLCHAIN] or ctx.attr._default_toolchain[platform_common.ToolchainInfo]
    deps = ctx.attr.deps + [toolchain.runtime]
    cc_arguments = _cc_arguments(ctx)
    sources = [file for file in ctx.files.srcs if "." + file.extension in _SOURCES]
    context = cc.common.compile(
        name = ctx.label.name,
        compilation_contexts = [dep[cc.info].compilation_context for dep in deps],
        defines = expand(ctx, "defines"),
        include_prefix = ctx.attr.include_prefix,
        local_defines = expand(ctx, "local_defines"),
        private_hdrs = [file for file in ctx.files.srcs if file not in sources],
        public_hdrs = ctx.files.hdrs + ctx.files.textual_hdrs,
        strip_include_prefix = ctx.attr.strip_include_prefix,
        system_includes = include_dirs(ctx),
        **cc_arguments
    )[0]
    build = new_build(ctx, toolchain, context)

    own, files = [], []
    below = depset(order = "topological", transitive = [dep[cc.info].linking_context.linker_inputs for dep in deps])
    objects, code_objects, assembly = _compile_sources(build, [] if ctx.attr.rdc else sources, ctx.attr.split)
    if objects:
        linker_input, files = _archive(ctx, cc_arguments, ctx.label.name, objects, ctx.attr.alwayslink)
        own.append(linker_input)

    links = [each for each in below.to_list() if is_device_link(each)] if ctx.attr.rdc or ctx.attr.joins_rdc else []
    parts = [part for source in sources for part in compile_parts(build, source)] if ctx.attr.rdc else []
    if parts or len(links) > 1:
        parts = depset(parts + [part for link in links for part in link.additional_inputs]).to_list()
        objects, linked_code, linked_assembly = link_parts(build, parts)
        if ctx.attr.rdc:
            code_objects, assembly = linked_code, linked_assembly
        linker_input, archives = _archive(ctx, cc_arguments, ctx.label.name + "_rdc", objects, True, parts)
        own.append(linker_input)
        files = files + archives
        below = depset([each for each in below.to_list() if not is_device_link(each)], order = "topological")

    if ctx.attr.linkopts:
        own.append(cc.common.create_linker_input(owner = ctx.label, user_link_flags = expand(ctx, "linkopts")))
    linker_inputs = depset(own, order = "topological", transitive = [below])
    return [
        cc.info(compilation_context = context, linking_context = cc.common.create_linking_context(linker_inputs = linker_inputs)),
        DefaultInfo(
            files = depset(files),
            runfiles = ctx.runfiles(ctx.files.data).merge_all([dep[DefaultInfo].default_runfiles for dep in deps + ctx.attr.data]),
        ),
        _output_groups(assembly = assembly, code_objects = code_objects),
    ]

# What hip_binary and hip_test pass on to their library.
COMPILE_ATTRS = {
    "compress": attr.bool(doc = "Compresses the bundles, if clang can."),
    "copts": attr.string_list(doc = "Options for host and device code."),
    "defines": attr.string_list(doc = "Macros for these sources and all that depend on them."),
    "deps": attr.label_list(providers = [cc.info], doc = "C++ and HIP libraries."),
    "device_copts": attr.string_list(doc = "Options for device code only."),
    "hdrs": attr.label_list(allow_files = True, doc = "Headers for these sources and all that depend on them."),
    "host_copts": attr.string_list(doc = "Options for host code only."),
    "includes": attr.string_list(doc = "Include directories for these sources and all that depend on them."),
    "local_defines": attr.string_list(doc = "Macros for these sources only."),
    "rdc": attr.bool(doc = "Makes the device code relocatable, so that it can call that of other sources."),
    "split": attr.bool(default = True, doc = "False compiles all targets of a source in one action."),
    "srcs": attr.label_list(allow_files = _SOURCES + _HEADERS, doc = "Sources, all compiled as HIP, and private headers."),
    "targets": attr.string_list(doc = "The GPU targets, in place of those of the flag or the configuration."),
    "textual_hdrs": attr.label_list(allow_files = True, doc = "The same as hdrs, since no header is compiled alone."),
}

hip_library = rule(
    implementation = _hip_library_impl,
    doc = "A library of HIP sources, which any C++ rule can depend on.",
    attrs = COMPILE_ATTRS | {
        "alwayslink": attr.bool(doc = "Links all objects, even those that nothing refers to."),
        "data": attr.label_list(allow_files = True, doc = "Files needed at run time."),
        "include_prefix": attr.string(doc = "As in cc_library."),
        "joins_rdc": attr.bool(doc = "Joins the device links of several rdc dependencies, as hip_binary does."),
        "linkopts": attr.string_list(doc = "Options for the links of all that depend on it."),
        "strip_include_prefix": attr.string(doc = "As in cc_library."),
        "_cc_toolchain": attr.label(default = cc.unresolved_toolchain),
        "_default_toolchain": attr.label(default = "@local_config_rocm//hip:compiler"),
    },
    fragments = ["cpp"],
    provides = [cc.info],
    toolchains = [config_common.toolchain_type(each, mandatory = False) for each in [_HIP_TOOLCHAIN, _CC_TOOLCHAIN]],
)
