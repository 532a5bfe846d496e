"""Gathers what all actions of one call of hip_common.compile need."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/host.bzl", "host_command", "sort_options")
load(":private/hip/layering.bzl", "layering_check")
load(":private/hip/providers.bzl", "HostToolchainInfo")
load(":private/hip/shortcuts.bzl", "shortcuts")
load(":private/hip/targets.bzl", "expand_targets")
load(":private/hip/toolchains.bzl", "has_feature")
load(":private/messages.bzl", "owner", "refuse_target")

def _refuse_reserved(ctx, options):
    for option in options:
        if option.startswith(("--offload-arch", "--amdgpu-target", "-fgpu-rdc")):
            refuse_target(ctx, "{} is among the options".format(option), "use the {} attribute".format("rdc" if "rdc" in option else "targets"))

def _uses_openmp(options):
    last = [option for option in options if option in ["-fopenmp", "-fno-openmp"] or option.startswith("-fopenmp=")][-1:]
    return last not in [[], ["-fno-openmp"]]

def new_compilation(
        ctx,
        name,
        toolchain,
        cc_arguments,
        context,
        project_headers,
        dep_contexts = None,
        copts = [],
        host_copts = [],
        device_copts = [],
        targets = [],
        rdc = False,
        compress = False,
        header = None,
        additional_inputs = []):
    """Returns what the functions of actions.bzl take.

    Args:
      ctx: the rule's context.
      name: the directory of the outputs.
      toolchain: the HIP toolchain.
      cc_arguments: the result of find_cc_toolchain.
      context: the compilation context of the rule and its deps.
      project_headers: its headers without ROCm's, or None if all must be inputs.
      dep_contexts: those of its direct deps, or None if layering_check does not apply.
      copts: options for both passes.
      host_copts: options for the host's.
      device_copts: options for the device's.
      targets: the entries of a list of GPU targets; if none, the toolkit's.
      rdc: whether the device code is relocatable.
      compress: whether to compress bundles.
      header: the File that every source includes first, or None.
      additional_inputs: Files that the options name.

    Returns:
      A struct.
    """
    copts = toolchain.copts + copts
    _refuse_reserved(ctx, copts + host_copts + device_copts)
    targets = expand_targets(toolchain.gpu_targets, ",".join(targets), owner(ctx) + ": targets")

    # A toolchain with this feature gives gcov's option only to Bazel's own actions. Others give it to every command line.
    instrumented = ctx.configuration.coverage_enabled and ctx.coverage_instrumented()
    command = host_command(ctx, cc_arguments, ["--coverage"] if instrumented and has_feature(cc_arguments, "gcc_coverage_map_format") else [])
    gcov = instrumented and ("--coverage" in command or "-ftest-coverage" in command)
    host = ctx.attr._hip_host[HostToolchainInfo]
    host_options = host.options
    if command != host.command:
        host_options = sort_options(ctx, toolchain, cc_arguments, command, host.fingerprint, ctx.actions.declare_file("_hip/{}/options.json".format(name)))

    enabled = shortcuts(ctx)
    has_digest = enabled.header_digest and host.header_digest and project_headers != None
    headers = project_headers if has_digest else context.headers
    header_list = ctx.actions.declare_file("_hip/{}/headers.txt".format(name))
    ctx.actions.write(header_list, ctx.actions.args().set_param_file_format("multiline").add_all(headers, expand_directories = False))
    inputs = [header_list, host.files, host.fingerprint, host_options] + additional_inputs + ([host.header_digest] if has_digest else [])

    flags = ["-fgpu-rdc"] if rdc else []
    if dep_contexts != None and has_feature(cc_arguments, "layering_check"):
        module_map, module_flags = layering_check(ctx, name, context, dep_contexts, toolchain.runtime[cc.info].compilation_context)
        inputs.append(module_map)
        flags += module_flags

    return struct(
        actions = ctx.actions,
        additional_inputs = additional_inputs,
        bundle_flags = ["--offload-compress"] if compress or "--offload-compress" in copts else [],
        cc_arguments = cc_arguments,
        context = context,
        copts = copts,
        defines = depset(transitive = [context.defines, context.local_defines]),
        device_copts = device_copts,
        device_defaults = [] if ctx.var["COMPILATION_MODE"] == "dbg" else ["-O3"],  # as hipcc does
        flags = flags,
        gcov_notes = [] if gcov else None,
        header = header,
        header_checks = ["--hip-declared=" + header_list.path, "--hip-toolchain-files=" + host.files.path, "--hip-fingerprint=" + host.fingerprint.path] +
                        ["--hip-input=" + file.path for file in additional_inputs],
        host_copts = host_copts,
        host_options = host_options,
        inputs = depset(inputs, transitive = [headers, cc_arguments["cc_toolchain"].all_files]),
        label = ctx.label,
        name = name,
        owner = owner(ctx),
        precompiled = {},  # hip_common.compile fills it in
        rdc = rdc,
        shortcuts = enabled,
        # With no target, the single call fails with the reason that there is none.
        supports_split_compile = toolchain.supports_split_compile and len(targets) > 0 and not [each for each in targets if each in toolchain.never_split],
        system_includes = depset(transitive = [context.system_includes, getattr(context, "external_includes", depset())]),
        targets = targets,
        toolchain = toolchain,
        uses_openmp = _uses_openmp(command + copts + host_copts),
    )
