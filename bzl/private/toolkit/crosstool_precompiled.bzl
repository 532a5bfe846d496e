"""Precompiles the headers that every source of a rocm_library reads first, for each GPU target and for the host.

A rocm_library is a cc_library, so its command line is not known here. The headers are compiled with the command
line of a rocm_library that has no options, and the driver uses them only for a compile that they are valid for.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/actions.bzl", "HOST", "target_file_name")
load(":private/hip/driver.bzl", "driver_arguments")
load(":private/hip/find_toolchains.bzl", "CC_TOOLCHAINS", "CC_TOOLCHAIN_ATTRS", "find_cc_toolchain")
load(":private/hip/host_toolchain.bzl", "host_compile_arguments", "system_fingerprint")
load(":private/hip/speed_features.bzl", "speed_features")

visibility("private")

def _command_line(ctx, cc_kwargs, context):
    features = cc_kwargs["feature_configuration"]
    variables = cc.common.create_compile_variables(
        cc_toolchain = cc_kwargs["cc_toolchain"],
        feature_configuration = features,
        include_directories = context.includes,
        preprocessor_defines = context.defines,
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ["-x", "rocm"] + ["--offload-arch=" + target for target in ctx.attr.targets],
    )
    return cc.common.get_memory_inefficient_command_line(action_name = "c++-compile", feature_configuration = features, variables = variables)

def _crosstool_precompiled_headers_impl(ctx):
    cc_kwargs = find_cc_toolchain(ctx)
    toolchain_files = cc_kwargs["cc_toolchain"].all_files
    compiler = cc.common.get_tool_for_action(action_name = "c++-compile", feature_configuration = cc_kwargs["feature_configuration"])
    manifests = {target: ctx.actions.declare_file(target_file_name(target) + ".pch.json") for target in ctx.attr.targets + [HOST]}

    # If nothing can be precompiled, the manifests are written empty. Without a sandbox, the driver would otherwise find those of an earlier build.
    if compiler != ctx.file.driver.path or not speed_features(ctx).precompile or not ctx.attr.targets or not ctx.attr.supports_split_compile:
        for manifest in manifests.values():
            ctx.actions.write(manifest, "{}")
        return [DefaultInfo(files = depset(manifests.values()))]

    context = ctx.attr.headers[cc.info].compilation_context
    command = _command_line(ctx, cc_kwargs, context)
    fingerprint = system_fingerprint(ctx, ctx.file.driver, depset(), ctx.attr.system_includes_hash, cc_kwargs, host_compile_arguments(ctx, cc_kwargs))
    files = []
    for target, manifest in manifests.items():
        header = ctx.actions.declare_file(manifest.basename.removesuffix(".json"))
        arguments = driver_arguments(ctx.actions, "precompile-crosstool").add("--hip-pass=" + ("host" if target == HOST else "device")).add("--hip-target=" + target)
        ctx.actions.run(
            arguments = [arguments.add_all(command).add("-o", header).use_param_file("@%s", use_always = True)],
            executable = ctx.file.driver,
            inputs = depset([fingerprint], transitive = [context.headers]),
            mnemonic = "HipPrecompile",
            outputs = [header, manifest],
            progress_message = "Precompiling hip_runtime.h for rocm_library and " + ("the host" if target == HOST else target),
            tools = toolchain_files,
            use_default_shell_env = True,
        )
        files += [header, manifest]
    return [DefaultInfo(files = depset(files))]

crosstool_precompiled_headers = rule(
    implementation = _crosstool_precompiled_headers_impl,
    attrs = CC_TOOLCHAIN_ATTRS | {
        "driver": attr.label(allow_single_file = True, doc = "The compiler of //crosstool. Any other C++ toolchain gets no precompiled header."),
        "headers": attr.label(providers = [cc.info], doc = "ROCm's headers."),
        "supports_split_compile": attr.bool(doc = "Whether clang can compile each GPU target separately."),
        "system_includes_hash": attr.string(doc = "A hash of the names in the system's include directories."),
        "targets": attr.string_list(doc = "The configured GPU targets."),
    },
    fragments = ["cpp"],
    toolchains = CC_TOOLCHAINS,
)
