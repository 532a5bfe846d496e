"""Passes the C++ toolchain's command line to the driver, so that host code is compiled as a C++ source would be."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/fingerprint.bzl", "declare_fingerprint")
load(":private/hip/driver.bzl", "driver_arguments", "run_driver")
load(":private/hip/find_toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_cc_toolchain", "find_hip_toolchain")
load(":private/hip/project_headers.bzl", "without_rocm")
load(":private/hip/providers.bzl", "HostToolchainInfo")
load(":private/hip/speed_features.bzl", "speed_features")

visibility("private")

_CXX_COMPILE_ACTION = "c++-compile"

# These mark where the toolchain puts a target's defines and its copts. The driver knows them by name.
_DEFINES_MARKER = "RULES_ROCM_DEFINES"
_COPTS_MARKER = "-DRULES_ROCM_COPTS"

def host_compile_arguments(ctx, cc_kwargs, more_options = []):
    """Returns the driver's arguments that describe how the C++ toolchain compiles a source.

    Args:
      ctx: the rule context.
      cc_kwargs: the result of find_cc_toolchain.
      more_options: options to add to those of --copt and --cxxopt.

    Returns:
      A list of strings.
    """
    features = cc_kwargs["feature_configuration"]
    variables = cc.common.create_compile_variables(
        cc_toolchain = cc_kwargs["cc_toolchain"],
        feature_configuration = features,
        output_file = "source.o",
        preprocessor_defines = depset([_DEFINES_MARKER]),
        source_file = "source.cc",
        use_pic = cc.common.is_enabled(feature_configuration = features, feature_name = "supports_pic"),
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + more_options + [_COPTS_MARKER],
    )
    query = {"action_name": _CXX_COMPILE_ACTION, "feature_configuration": features}
    environment = cc.common.get_environment_variables(variables = variables, **query)
    return (
        ["--hip-host-compiler=" + cc.common.get_tool_for_action(**query)] +
        ["--hip-host-env={}={}".format(name, value) for name, value in environment.items()] +
        cc.common.get_memory_inefficient_command_line(variables = variables, **query)
    )

def translate_host_options(ctx, toolchain, cc_kwargs, host_arguments, fingerprint, output, builtins = None):
    """Declares the action that probes both compilers, and translates the C++ toolchain's options for clang's host and device passes.

    Args:
      ctx: the rule context.
      toolchain: the HIP toolchain.
      cc_kwargs: the result of find_cc_toolchain.
      host_arguments: the result of host_compile_arguments.
      fingerprint: the result of system_fingerprint.
      output: the File for the translated options.
      builtins: a File to copy compiler-rt's builtins archive to, or None.

    Returns:
      output.
    """
    ctx.actions.run(
        arguments = ["--hip-step=options", "--hip-output=" + output.path] + (["--hip-builtins=" + builtins.path] if builtins else []) + host_arguments,
        executable = toolchain.driver,
        inputs = depset([fingerprint], transitive = [cc_kwargs["cc_toolchain"].all_files]),
        mnemonic = "HipHostOptions",
        outputs = [output] + ([builtins] if builtins else []),
        progress_message = "Translating the C++ toolchain's options for HIP",
        tools = toolchain.files,
        use_default_shell_env = True,
    )
    return output

def system_fingerprint(ctx, driver, driver_files, system_includes_hash, cc_kwargs, host_arguments):
    """Returns a File that changes whenever the host compiler or a system header does. host_arguments is the result of host_compile_arguments."""
    cc_toolchain = cc_kwargs["cc_toolchain"]
    return declare_fingerprint(
        ctx,
        driver,
        "system",
        arguments = ["--hip-listing=" + system_includes_hash] + ["--hip-include-dir=" + path for path in cc_toolchain.built_in_include_directories] + host_arguments,
        inputs = depset(transitive = [driver_files, cc_toolchain.all_files]),
        message = "Hashing the host compiler and the system headers",
    )

def _digest_headers(ctx, toolchain, headers):
    return run_driver(
        ctx.actions,
        toolchain,
        driver_arguments(ctx.actions, "digest").add_all(headers),
        ctx.actions.declare_file(ctx.label.name + "/headers.sha256"),
        inputs = headers,
        mnemonic = "HipHeaderDigest",
        progress_message = "Hashing ROCm's headers",
        use_worker = speed_features(ctx).worker,
    )

def _host_toolchain_impl(ctx):
    toolchain, cc_kwargs = find_hip_toolchain(ctx), find_cc_toolchain(ctx)
    cc_toolchain = cc_kwargs["cc_toolchain"]
    host_arguments = host_compile_arguments(ctx, cc_kwargs)
    fingerprint = system_fingerprint(ctx, toolchain.driver, toolchain.driver_files, toolchain.system_includes_hash, cc_kwargs, host_arguments)
    files = ctx.actions.declare_file(ctx.label.name + "/files.txt")
    ctx.actions.write(files, ctx.actions.args().set_param_file_format("multiline").add_all(cc_toolchain.all_files, expand_directories = False))
    builtins = ctx.actions.declare_file(ctx.label.name + "/libclang_rt.builtins.a")
    options = translate_host_options(ctx, toolchain, cc_kwargs, host_arguments, fingerprint, ctx.actions.declare_file(ctx.label.name + "/options.json"), builtins)

    # The builtins are linked after all libraries, so they supply only the helpers that clang's code calls and an older libgcc lacks.
    builtins_input = cc.common.create_linker_input(
        owner = ctx.label,
        libraries = depset([cc.common.create_library_to_link(pic_static_library = builtins, static_library = builtins, **cc_kwargs)]),
    )
    headers = toolchain.runtime[cc.info].compilation_context.headers
    return [
        HostToolchainInfo(
            builtins = builtins,
            arguments = host_arguments,
            files = files,
            fingerprint = fingerprint,
            header_digest = _digest_headers(ctx, toolchain, headers) if toolchain.is_local else None,
            options = options,
            runtime_headers = depset(without_rocm(headers.to_list(), [toolchain.runtime.label.workspace_name])),
        ),
        cc.info(linking_context = cc.common.create_linking_context(linker_inputs = depset([builtins_input]))),
    ]

host_toolchain = rule(
    implementation = _host_toolchain_impl,
    doc = "The translated options, fingerprints and builtins that all HIP targets of one configuration share.",
    attrs = TOOLCHAIN_ATTRS,
    fragments = ["cpp"],
    provides = [cc.info],
    toolchains = TOOLCHAINS,
)
