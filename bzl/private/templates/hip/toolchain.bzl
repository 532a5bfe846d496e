"""The toolchain of hip_library, and a condition for each GPU target."""

load("//rocm:config.bzl", "HIP")
load("//rocm:flags.bzl", "FlagInfo")
load(":targets.bzl", "expand_targets")

def _chosen_targets(flag):
    return expand_targets(flag[FlagInfo].value, "--{}".format(flag.label))

def _hip_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(
        copts = [option for option in ctx.attr.copt[FlagInfo].value if option],
        driver = ctx.file.driver,
        expand_targets = expand_targets,
        files = depset(transitive = [target[DefaultInfo].files for target in ctx.attr.files]),
        never_split = HIP.never_split,
        runtime = ctx.attr.runtime,
        splits = HIP.splits,
        targets = _chosen_targets(ctx.attr.targets),
    )]

hip_toolchain = rule(
    implementation = _hip_toolchain_impl,
    attrs = {
        "copt": attr.label(providers = [FlagInfo]),
        "driver": attr.label(allow_single_file = True),
        "files": attr.label_list(),
        "runtime": attr.label(),
        "targets": attr.label(providers = [FlagInfo]),
    },
)

def _is_chosen_impl(ctx):
    processors = [target.partition(":")[0] for target in _chosen_targets(ctx.attr.targets)]
    return [config_common.FeatureFlagInfo(value = str(ctx.attr.processor in processors))]

_is_chosen = rule(implementation = _is_chosen_impl, attrs = {"processor": attr.string(), "targets": attr.label(providers = [FlagInfo])})

def target_condition(name):
    """Declares a condition that holds when a processor is among the targets of the configuration or the flag.

    Args:
      name: the processor.
    """
    _is_chosen(name = name + "_is_chosen", processor = name, targets = ":targets", visibility = ["//visibility:private"])
    native.config_setting(name = name, flag_values = {name + "_is_chosen": "True"})
