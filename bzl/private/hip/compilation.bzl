"""Gathers the settings and inputs that all actions of one call of hip_common.compile share."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/find_toolchains.bzl", "has_feature")
load(":private/hip/gpu_targets.bzl", "expand_gpu_targets")
load(":private/hip/host_toolchain.bzl", "host_compile_arguments", "translate_host_options")
load(":private/hip/layering.bzl", "layering_check")
load(":private/hip/providers.bzl", "HostToolchainInfo")
load(":private/hip/speed_features.bzl", "speed_features")
load(":private/messages.bzl", "fail_for_target", "user_label")

visibility("private")

def _check_no_reserved_options(ctx, options):
    for option in options:
        if option.startswith(("--offload-arch", "--amdgpu-target", "-fgpu-rdc")):
            fail_for_target(ctx, "{} is among the options".format(option), "use the {} attribute".format("rdc" if "rdc" in option else "targets"))

def _uses_openmp(options):
    last = [option for option in options if option in ["-fopenmp", "-fno-openmp"] or option.startswith("-fopenmp=")][-1:]
    return last not in [[], ["-fno-openmp"]]

def new_compilation(
        ctx,
        name,
        toolchain,
        cc_kwargs,
        context,
        project_headers,
        dep_contexts = None,
        copts = [],
        host_copts = [],
        device_copts = [],
        targets = [],
        rdc = False,
        compress = False,
        precompiled_header = None,
        additional_inputs = []):
    """Declares the files that all actions of a compilation read, and returns the first argument of the functions in actions.bzl.

    Args:
      ctx: the rule context.
      name: the name of the directory of the outputs.
      toolchain: the HIP toolchain.
      cc_kwargs: the result of find_cc_toolchain.
      context: the CcCompilationContext of the rule and its dependencies.
      project_headers: a depset of that context's headers without ROCm's, or None if ROCm's must be inputs too.
      dep_contexts: the CcCompilationContext of each direct dependency, or None if layering_check does not apply.
      copts: options for host and device code.
      host_copts: options for host code.
      device_copts: options for device code.
      targets: the rule's list of GPU targets, or [] for those of the flag or the toolkit.
      rdc: whether the device code is relocatable.
      compress: whether to compress offload bundles.
      precompiled_header: the File that every source includes first, or None.
      additional_inputs: Files that the options name.

    Returns:
      A struct. Comments on its fields explain those that are not arguments.
    """
    copts = toolchain.copts + copts
    _check_no_reserved_options(ctx, copts + host_copts + device_copts)
    targets = expand_gpu_targets(toolchain.gpu_targets, ",".join(targets), user_label(ctx) + ": targets")

    # A toolchain with this feature adds --coverage only to Bazel's own C++ actions. Other toolchains add it to every command line.
    instrumented = ctx.configuration.coverage_enabled and ctx.coverage_instrumented()
    host_arguments = host_compile_arguments(ctx, cc_kwargs, ["--coverage"] if instrumented and has_feature(cc_kwargs, "gcc_coverage_map_format") else [])
    writes_gcov_notes = instrumented and ("--coverage" in host_arguments or "-ftest-coverage" in host_arguments)
    host_toolchain = ctx.attr._hip_host[HostToolchainInfo]

    # Most targets share the translated options. One whose features change the command line needs its own.
    host_options = host_toolchain.options
    if host_arguments != host_toolchain.arguments:
        host_options = translate_host_options(ctx, toolchain, cc_kwargs, host_arguments, host_toolchain.fingerprint, ctx.actions.declare_file("_hip/{}/options.json".format(name)))

    features = speed_features(ctx)
    has_digest = features.header_digest and host_toolchain.header_digest and project_headers != None
    headers = project_headers if has_digest else context.headers
    header_list = ctx.actions.declare_file("_hip/{}/headers.txt".format(name))
    ctx.actions.write(header_list, ctx.actions.args().set_param_file_format("multiline").add_all(headers, expand_directories = False))
    inputs = [header_list, host_toolchain.files, host_toolchain.fingerprint, host_options] + additional_inputs + ([host_toolchain.header_digest] if has_digest else [])

    clang_flags = ["-fgpu-rdc"] if rdc else []
    if dep_contexts != None and has_feature(cc_kwargs, "layering_check"):
        module_map, module_flags = layering_check(ctx, name, context, dep_contexts, toolchain.runtime[cc.info].compilation_context)
        inputs.append(module_map)
        clang_flags += module_flags

    return struct(
        actions = ctx.actions,
        additional_inputs = additional_inputs,
        bundle_flags = ["--offload-compress"] if compress or "--offload-compress" in copts else [],
        cc_kwargs = cc_kwargs,
        context = context,
        copts = copts,
        defines = depset(transitive = [context.defines, context.local_defines]),
        device_copts = device_copts,
        device_defaults = [] if ctx.var["COMPILATION_MODE"] == "dbg" else ["-O3"],  # hipcc optimises device code by default.
        clang_flags = clang_flags,  # The options that rdc and layering_check add.
        gcov_notes = [] if writes_gcov_notes else None,  # The compile actions append their .gcno files.
        # With these, the driver rejects a header that is neither declared nor covered by a fingerprint.
        header_check_arguments = ["--hip-declared=" + header_list.path, "--hip-toolchain-files=" + host_toolchain.files.path, "--hip-fingerprint=" + host_toolchain.fingerprint.path] +
                                 ["--hip-input=" + file.path for file in additional_inputs],
        host_copts = host_copts,
        host_options = host_options,  # The File of the C++ toolchain's options, translated for clang.
        inputs = depset(inputs, transitive = [headers, cc_kwargs["cc_toolchain"].all_files]),  # For every action that reads headers.
        label = ctx.label,
        name = name,
        pch_by_target = {},  # hip_common.compile fills in the precompiled header of each GPU target and of HOST.
        precompiled_header = precompiled_header,
        rdc = rdc,
        speed_features = features,
        # Without any GPU target the compile is one call of the driver, which then explains why there is none.
        supports_split_compile = toolchain.supports_split_compile and len(targets) > 0 and not [target for target in targets if target in toolchain.never_split],
        system_includes = depset(transitive = [context.system_includes, getattr(context, "external_includes", depset())]),
        targets = targets,
        toolchain = toolchain,
        user_label = user_label(ctx),  # For messages.
        uses_openmp = _uses_openmp(host_arguments + copts + host_copts),
    )
