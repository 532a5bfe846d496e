"""Hands the C++ toolchain's command line to the driver, so that host code is compiled as a C++ source would be."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/fingerprint.bzl", "fingerprint_action")
load(":private/hip/headers.bzl", "without_rocm")
load(":private/hip/providers.bzl", "HostToolchainInfo")
load(":private/hip/shortcuts.bzl", "shortcuts")
load(":private/hip/step.bzl", "run_step", "step_arguments")
load(":private/hip/toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_cc_toolchain", "find_hip_toolchain")

_ACTION = "c++-compile"

# These mark where the toolchain puts a target's defines and its copts. The driver knows them by name.
_DEFINES_MARKER = "RULES_ROCM_DEFINES"
_COPTS_MARKER = "-DRULES_ROCM_COPTS"

def host_command(ctx, cc_arguments, more_options = []):
    """Returns the driver's arguments that describe how the C++ toolchain compiles a source.

    Args:
      ctx: the rule's context.
      cc_arguments: the result of find_cc_toolchain.
      more_options: options to add to those of --copt and --cxxopt.

    Returns:
      A list of arguments.
    """
    features = cc_arguments["feature_configuration"]
    variables = cc.common.create_compile_variables(
        cc_toolchain = cc_arguments["cc_toolchain"],
        feature_configuration = features,
        output_file = "source.o",
        preprocessor_defines = depset([_DEFINES_MARKER]),
        source_file = "source.cc",
        use_pic = cc.common.is_enabled(feature_configuration = features, feature_name = "supports_pic"),
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + more_options + [_COPTS_MARKER],
    )
    query = {"action_name": _ACTION, "feature_configuration": features}
    environment = cc.common.get_environment_variables(variables = variables, **query)
    return (
        ["--hip-host-compiler=" + cc.common.get_tool_for_action(**query)] +
        ["--hip-host-env={}={}".format(name, value) for name, value in environment.items()] +
        cc.common.get_memory_inefficient_command_line(variables = variables, **query)
    )

def sort_options(ctx, toolchain, cc_arguments, command, fingerprint, output, builtins = None):
    """Declares the action that asks both compilers, and sorts the toolchain's options for clang's passes.

    Args:
      ctx: the rule's context.
      toolchain: the HIP toolchain.
      cc_arguments: the result of find_cc_toolchain.
      command: the result of host_command.
      fingerprint: that of the host compiler and its headers.
      output: the file of sorted options.
      builtins: a file to copy compiler-rt's archive to, or None.

    Returns:
      output.
    """
    ctx.actions.run(
        arguments = ["--hip-step=options", "--hip-output=" + output.path] + (["--hip-builtins=" + builtins.path] if builtins else []) + command,
        executable = toolchain.driver,
        inputs = depset([fingerprint], transitive = [cc_arguments["cc_toolchain"].all_files]),
        mnemonic = "HipHostOptions",
        outputs = [output] + ([builtins] if builtins else []),
        progress_message = "Sorting the C++ toolchain's options for HIP",
        tools = toolchain.files,
        use_default_shell_env = True,
    )
    return output

def fingerprint_system(ctx, driver, driver_files, listing, cc_arguments, command):
    """Returns a file that changes whenever the host compiler or a system header does. command is the result of host_command."""
    cc_toolchain = cc_arguments["cc_toolchain"]
    return fingerprint_action(
        ctx,
        driver,
        "system",
        arguments = ["--hip-listing=" + listing] + ["--hip-include-dir=" + path for path in cc_toolchain.built_in_include_directories] + command,
        inputs = depset(transitive = [driver_files, cc_toolchain.all_files]),
        message = "Hashing the host compiler and the system headers",
    )

def _digest_headers(ctx, toolchain, headers):
    return run_step(
        ctx.actions,
        toolchain,
        step_arguments(ctx.actions, "digest").add_all(headers),
        ctx.actions.declare_file(ctx.label.name + "/headers.sha256"),
        inputs = headers,
        mnemonic = "HipHeaderDigest",
        progress_message = "Hashing ROCm's headers",
        use_worker = shortcuts(ctx).worker,
    )

def _host_toolchain_impl(ctx):
    toolchain, cc_arguments = find_hip_toolchain(ctx), find_cc_toolchain(ctx)
    cc_toolchain = cc_arguments["cc_toolchain"]
    command = host_command(ctx, cc_arguments)
    fingerprint = fingerprint_system(ctx, toolchain.driver, toolchain.driver_files, toolchain.system_listing, cc_arguments, command)
    files = ctx.actions.declare_file(ctx.label.name + "/files.txt")
    ctx.actions.write(files, ctx.actions.args().set_param_file_format("multiline").add_all(cc_toolchain.all_files, expand_directories = False))
    builtins = ctx.actions.declare_file(ctx.label.name + "/libclang_rt.builtins.a")
    options = sort_options(ctx, toolchain, cc_arguments, command, fingerprint, ctx.actions.declare_file(ctx.label.name + "/options.json"), builtins)

    # After all libraries, so that it supplies only what clang's code calls and an older libgcc lacks.
    link = cc.common.create_linker_input(
        owner = ctx.label,
        libraries = depset([cc.common.create_library_to_link(pic_static_library = builtins, static_library = builtins, **cc_arguments)]),
    )
    headers = toolchain.runtime[cc.info].compilation_context.headers
    return [
        HostToolchainInfo(
            builtins = builtins,
            command = command,
            files = files,
            fingerprint = fingerprint,
            header_digest = _digest_headers(ctx, toolchain, headers) if toolchain.is_local else None,
            options = options,
            runtime_headers = depset(without_rocm(headers.to_list(), [toolchain.runtime.label.workspace_name])),
        ),
        cc.info(linking_context = cc.common.create_linking_context(linker_inputs = depset([link]))),
    ]

host_toolchain = rule(
    implementation = _host_toolchain_impl,
    doc = "What all HIP targets of one configuration share, unless they have features of their own.",
    attrs = TOOLCHAIN_ATTRS,
    fragments = ["cpp"],
    provides = [cc.info],
    toolchains = TOOLCHAINS,
)
