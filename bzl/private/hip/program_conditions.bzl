"""The condition under which a hip_binary or a hip_test can be built and run. A rule cannot make itself incompatible, so its macro selects on this."""

load(":private/flags.bzl", "FlagInfo")
load(":private/hip/conditions.bzl", "declare_condition")
load(":private/hip/find_toolchains.bzl", "HIP_TOOLCHAIN_TYPE")
load(":private/hip/gpu_patterns.bzl", "matching_targets")
load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo", "expand_gpu_targets", "processor_of")
load(":private/messages.bzl", "fail_for_target", "user_label")
load(":private/names.bzl", "hub_label")
load(":private/tables.bzl", "GENERIC_TARGETS")

visibility("private")

def _runs_on(target, gpu):
    """Returns whether the runtime would load a target's code on a GPU. A feature that the GPU's ID lacks is taken to fit."""
    processor = processor_of(target)
    opposites = [feature[:-1] + ("-" if feature.endswith("+") else "+") for feature in target.split(":")[1:]]
    covers = processor == "amdgcnspirv" or processor_of(gpu) in GENERIC_TARGETS.get(processor, [processor])
    return covers and not [feature for feature in gpu.split(":") if feature in opposites]

def _has_gpus(ctx, info, targets):
    if ctx.attr._gpu[FlagInfo].value != "auto":
        return ctx.attr._gpu[FlagInfo].value == "true"
    if ctx.attr._emulator[FlagInfo].value:
        return ctx.attr.gpus == 1
    return len([gpu for gpu in info.gpus if any([_runs_on(target, gpu) for target in targets])]) >= ctx.attr.gpus

def _holds(ctx):
    registered = ctx.toolchains[HIP_TOOLCHAIN_TYPE]
    if not registered and GpuTargetsInfo not in ctx.attr._gpu_targets:  # ROCm is off, and the library is incompatible for that reason.
        return True
    info = registered.gpu_targets if registered else ctx.attr._gpu_targets[GpuTargetsInfo]
    listed = expand_gpu_targets(info, ",".join(ctx.attr.targets), user_label(ctx) + ": targets")
    kept = matching_targets(info, ctx.attr.only_targets, listed, user_label(ctx) + ": only_targets")
    return _has_gpus(ctx, info, kept) if ctx.attr.gpus else len(kept) > 0 or not listed

def _program_condition_impl(ctx):
    if ctx.attr.gpus < 0:
        fail_for_target(ctx, "gpus is {}".format(ctx.attr.gpus), "give the number of GPUs that the test needs")
    return [config_common.FeatureFlagInfo(value = str(_holds(ctx)))]

_program_condition = rule(
    implementation = _program_condition_impl,
    attrs = {
        "gpus": attr.int(),
        "only_targets": attr.string_list(),
        "part_of": attr.string(),
        "targets": attr.string_list(),
        "_emulator": attr.label(default = Label(":emulator")),
        "_gpu": attr.label(default = Label(":gpu")),
        "_gpu_targets": attr.label(default = hub_label("gpu_targets")),
    },
    toolchains = [config_common.toolchain_type(HIP_TOOLCHAIN_TYPE, mandatory = False)],
)

def program_condition(name, part_of, **kwargs):
    """Declares a config_setting that holds unless only_targets leaves a program no GPU target, or a test lacks its GPUs.

    Args:
      name: the condition's name.
      part_of: the program's name.
      **kwargs: the program's targets and only_targets. With gpus, the condition is that so many fit those targets.
    """
    declare_condition(name, _program_condition, part_of = part_of, tags = ["manual"], visibility = ["//visibility:private"], **kwargs)
