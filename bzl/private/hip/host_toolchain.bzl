"""Passes the C++ toolchain's command line to the actions, so that host code is compiled as a C++ source would be."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/configuration.bzl", "hash_headers", "probe_bundle", "translate")
load(":private/fingerprint.bzl", "declare_fingerprint")
load(":private/hip/bundle_placement.bzl", "bundle_placement")
load(":private/hip/find_toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_cc_toolchain", "find_hip_toolchain")
load(":private/hip/project_headers.bzl", "without_rocm")
load(":private/hip/providers.bzl", "HostToolchainInfo")
load(":private/hip/speed_features.bzl", "speed_features")
load(":private/names.bzl", "repository_of")

visibility("private")

_CXX_COMPILE_ACTION = "c++-compile"

# These mark where the toolchain puts a target's defines and its copts. The actions know them by name.
_DEFINES_MARKER = "RULES_ROCM_DEFINES"
_COPTS_MARKER = "-DRULES_ROCM_COPTS"

# The flags of these features need variables that only Bazel's own C++ actions have. None changes the code.
_FEATURES_OF_CC_ACTIONS = ["layering_check", "module_maps", "use_module_maps", "per_object_debug_info", "serialized_diagnostics_file"]

def host_compile_command(ctx, more_options = []):
    """Returns the command with which the C++ toolchain compiles a source.

    Args:
      ctx: the rule context.
      more_options: options to add to those of --copt and --cxxopt.

    Returns:
      A struct of `compiler`, `environment`, a list of NAME=VALUE, and `arguments`.
    """
    cc_kwargs = find_cc_toolchain(ctx, _FEATURES_OF_CC_ACTIONS)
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
    return struct(
        arguments = cc.common.get_memory_inefficient_command_line(variables = variables, **query),
        compiler = cc.common.get_tool_for_action(**query),
        environment = ["{}={}".format(name, value) for name, value in environment.items()],
    )

def _host_toolchain_impl(ctx):
    toolchain, cc_kwargs = find_hip_toolchain(ctx), find_cc_toolchain(ctx)
    cc_toolchain = cc_kwargs["cc_toolchain"]
    declare = lambda name: ctx.actions.declare_file(ctx.label.name + "/" + name)
    command = host_compile_command(ctx)
    host = struct(command = command, include_dirs = cc_toolchain.built_in_include_directories, listing = toolchain.system_includes_hash)
    fingerprint = declare_fingerprint(ctx, toolchain, "system", cc_toolchain.all_files, host)
    files, builtins = declare("files.txt"), declare("libclang_rt.builtins.a")
    ctx.actions.write(files, ctx.actions.args().set_param_file_format("multiline").add_all(cc_toolchain.all_files, expand_directories = False))
    cc_files = depset([fingerprint], transitive = [cc_toolchain.all_files])
    translation = translate(ctx.actions, toolchain, declare("options.json"), command, cc_files, builtins)

    # The builtins are linked after all libraries, so they supply only the helpers that clang's code calls and an older libgcc lacks.
    libraries = depset([cc.common.create_library_to_link(pic_static_library = builtins, static_library = builtins, **cc_kwargs)])
    placement = bundle_placement(ctx, cc_kwargs)
    linker_input = cc.common.create_linker_input(
        owner = ctx.label,
        additional_inputs = depset(placement.inputs),
        libraries = libraries,
        user_link_flags = placement.linkopts,
    )
    headers = toolchain.runtime[cc.info].compilation_context.headers
    header_digest = None
    if toolchain.is_local:
        header_digest = hash_headers(ctx.actions, toolchain, declare("headers.sha256"), headers, speed_features(ctx).worker)
    return [
        HostToolchainInfo(
            builtins = builtins,
            bundle_layout = probe_bundle(ctx.actions, toolchain, declare("bundle_layout.json"), translation),
            command = command,
            files = files,
            fingerprint = fingerprint,
            header_digest = header_digest,
            placement = placement,
            plain_linker_input = cc.common.create_linker_input(owner = ctx.label, libraries = libraries),
            runtime_headers = depset(without_rocm(headers.to_list(), [repository_of(toolchain.runtime.label)])),
            translation = translation,
        ),
        cc.info(linking_context = cc.common.create_linking_context(linker_inputs = depset([linker_input]))),
    ]

host_toolchain = rule(
    implementation = _host_toolchain_impl,
    doc = "The translated options, fingerprints and builtins that all HIP targets of one configuration share.",
    attrs = TOOLCHAIN_ATTRS,
    fragments = ["cpp"],
    provides = [cc.info],
    toolchains = TOOLCHAINS,
)
