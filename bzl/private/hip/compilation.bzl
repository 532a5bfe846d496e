"""Gathers the settings and inputs that all actions of one call of hip_common.compile share."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/configuration.bzl", "translate")
load(":private/hip/find_toolchains.bzl", "has_feature")
load(":private/hip/gpu_patterns.bzl", "matching_targets", "options_by_target")
load(":private/hip/gpu_targets.bzl", "expand_gpu_targets")
load(":private/hip/host_toolchain.bzl", "host_compile_command")
load(":private/hip/layering.bzl", "layering_check")
load(":private/hip/options.bzl", "asks_for_debug_information", "uses_openmp")
load(":private/hip/providers.bzl", "HostToolchainInfo")
load(":private/hip/speed_features.bzl", "speed_features")
load(":private/messages.bzl", "user_label")

visibility("private")

def choose_targets(ctx, toolchain, targets = [], only_targets = []):
    """Applies a rule's targets and only_targets.

    Args:
      ctx: the rule context.
      toolchain: the HIP toolchain.
      targets: the rule's list of GPU targets, or [] for those of the flag or the toolkit.
      only_targets: the patterns that narrow that list.

    Returns:
      A struct of the `listed` target IDs, the `kept` ones, and `is_empty`, which says that only_targets has removed all.
    """
    listed = expand_gpu_targets(toolchain.gpu_targets, ",".join(targets), user_label(ctx) + ": targets")
    kept = matching_targets(toolchain.gpu_targets, only_targets, listed, user_label(ctx) + ": only_targets")
    return struct(is_empty = len(listed) > 0 and not kept, kept = kept, listed = listed)

def new_compilation(
        ctx,
        name,
        toolchain,
        cc_kwargs,
        context,
        project_headers,
        chosen,
        dep_contexts = None,
        copts = [],
        host_copts = [],
        device_copts = [],
        target_copts = {},
        cuda = False,
        is_final = False,
        rdc = False,
        compress = False,
        precompiled_header = None,
        additional_inputs = []):
    """Declares the files that all actions of a compilation read, and returns the first argument of the functions in bzl/private/actions.

    Args:
      ctx: the rule context.
      name: the name of the directory of the outputs.
      toolchain: the HIP toolchain.
      cc_kwargs: the result of find_cc_toolchain.
      context: the CcCompilationContext of the rule and its dependencies.
      project_headers: a depset of that context's headers without ROCm's, or None if ROCm's must be inputs too.
      chosen: the result of choose_targets.
      dep_contexts: the CcCompilationContext of each direct dependency, or None if layering_check does not apply.
      copts: options for host and device code.
      host_copts: options for host code.
      device_copts: options for device code.
      target_copts: a dict from patterns to options for the device code of the GPU targets that match.
      cuda: whether the sources are CUDA.
      is_final: whether it is that of a program or of a code object, which no other rule links.
      rdc: whether the device code is relocatable.
      compress: whether to compress offload bundles.
      precompiled_header: the File that every source includes first, or None.
      additional_inputs: Files that the options name.

    Returns:
      A struct. Comments on its fields explain those that are not arguments.
    """
    copts = toolchain.copts + copts
    targets = chosen.kept
    served_targets = targets if is_final else chosen.listed
    output_dir = "_hip/" + name.replace("%", "%25").replace("/", "%2F")  # A source's path follows, and must not run into the name.

    # A toolchain with this feature adds --coverage only to Bazel's own C++ actions. Other toolchains add it to every command line.
    instrumented = ctx.configuration.coverage_enabled and ctx.coverage_instrumented()
    host_command = host_compile_command(ctx, ["--coverage"] if instrumented and has_feature(cc_kwargs, "gcc_coverage_map_format") else [])
    writes_gcov_notes = instrumented and ("--coverage" in host_command.arguments or "-ftest-coverage" in host_command.arguments)
    target_copts = options_by_target(toolchain.gpu_targets, target_copts, targets, user_label(ctx) + ": target_copts")

    # The linker's --strip-debug does not look into a bundle.
    if toolchain.strips and asks_for_debug_information(host_command.arguments + copts + device_copts):
        device_copts = device_copts + ["-g0"]
    target_copts = {target: words + (["-g0"] if toolchain.strips and asks_for_debug_information(words) else []) for target, words in target_copts.items()}
    host_toolchain = ctx.attr._hip_host[HostToolchainInfo]
    cc_files = depset([host_toolchain.fingerprint], transitive = [cc_kwargs["cc_toolchain"].all_files])

    # Most targets share the translated options. One whose features change the command line needs its own.
    translation = host_toolchain.translation
    if host_command != host_toolchain.command:
        translation = translate(ctx.actions, toolchain, ctx.actions.declare_file(output_dir + "/options.json"), host_command, cc_files)

    features = speed_features(ctx)
    has_digest = features.header_digest and host_toolchain.header_digest and project_headers != None
    headers = project_headers if has_digest else context.headers
    header_list = ctx.actions.declare_file(output_dir + "/headers.txt")
    ctx.actions.write(header_list, ctx.actions.args().set_param_file_format("multiline").add_all(headers, expand_directories = False))
    inputs = [header_list, host_toolchain.files] + additional_inputs + ([host_toolchain.header_digest] if has_digest else [])

    module_flags = []
    if dep_contexts != None and has_feature(cc_kwargs, "layering_check"):
        module_map, module_flags = layering_check(ctx, output_dir, context, dep_contexts, toolchain.runtime[cc.info].compilation_context)
        inputs.append(module_map)

    has_only_splittable_targets = not [target for target in served_targets if target in toolchain.never_split]
    return struct(
        actions = ctx.actions,
        additional_inputs = additional_inputs,
        cc_kwargs = cc_kwargs,
        compress = compress or toolchain.compresses,
        context = context,
        copts = copts,
        cuda = cuda,
        defines = depset(transitive = [context.defines, context.local_defines]),
        device_copts = device_copts,
        gcov_notes = [] if writes_gcov_notes else None,  # The compile actions append their .gcno files.
        header_decision = None,  # hip_common.compile adds the result of decide_header.
        header_list = header_list,
        host_copts = host_copts,
        host_toolchain = host_toolchain,
        inputs = depset(inputs, transitive = [headers, cc_files, toolchain.files]),  # For every action that reads headers.
        is_empty = chosen.is_empty,
        is_narrowed = served_targets != targets,
        label = ctx.label,
        module_flags = module_flags,  # The options that layering_check adds.
        name = name,
        optimises = ctx.var["COMPILATION_MODE"] != "dbg",  # hipcc optimises device code by default.
        output_dir = output_dir,  # Relative to the package.
        output_path = header_list.dirname,  # The same directory in the execution root.
        pch_by_target = {},  # hip_common.compile fills in the precompiled header of each GPU target and of HOST.
        precompiled_header = precompiled_header,
        rdc = rdc,
        served_targets = served_targets,  # A library serves the targets that only_targets removes too: there it has no kernels.
        speed_features = features,
        # Without any GPU target the compile is one call, whose action then explains why there is none.
        supports_split_compile = toolchain.supports_split_compile and len(served_targets) > 0 and has_only_splittable_targets,
        system_includes = depset(transitive = [context.system_includes, getattr(context, "external_includes", depset())]),
        target_copts = target_copts,  # By GPU target.
        targets = targets,
        toolchain = toolchain,
        translation = translation,  # The File of the C++ toolchain's options, translated for clang.
        user_label = user_label(ctx),  # For messages.
        uses_openmp = uses_openmp(host_command.arguments + copts + host_copts),
        verifies = toolchain.verifies,
        views = {},  # hip_common.compile fills in the files of the output groups llvm_ir and time_trace, by GPU target.
    )
