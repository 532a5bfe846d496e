"""Conditions on a toolkit's GPUs and targets, which a plain config_setting cannot express."""

load(":private/flags.bzl", "FlagInfo")
load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo", "processor_of")

visibility("private")

def declare_condition(name, value_rule, visibility = None, tags = [], **kwargs):
    """Declares a config_setting that holds when a target of value_rule, with the attributes kwargs, gives the value "True"."""
    value_rule(name = name + "_value", tags = tags, visibility = ["//visibility:private"], **kwargs)
    native.config_setting(name = name, flag_values = {name + "_value": "True"}, visibility = visibility)

def _has_processor_impl(ctx):
    processors = [processor_of(target) for target in ctx.attr.gpu_targets[GpuTargetsInfo].chosen]
    return [config_common.FeatureFlagInfo(value = str(ctx.attr.processor in processors))]

_has_processor = rule(
    implementation = _has_processor_impl,
    attrs = {"gpu_targets": attr.label(providers = [GpuTargetsInfo]), "processor": attr.string()},
)

def processor_condition(name, gpu_targets):
    """Declares a config_setting that holds when a processor is among the GPU targets.

    Args:
      name: the processor.
      gpu_targets: the label of the toolkit's gpu_targets target.
    """
    declare_condition(name, _has_processor, gpu_targets = gpu_targets, processor = name)

def _has_gpu_impl(ctx):
    found = ctx.attr.found or ctx.attr._emulator[FlagInfo].value
    has_gpu = {"auto": found, "false": False, "true": True}[ctx.attr._gpu[FlagInfo].value]
    return [config_common.FeatureFlagInfo(value = str(has_gpu))]

_has_gpu = rule(
    implementation = _has_gpu_impl,
    attrs = {
        "found": attr.bool(),
        "_emulator": attr.label(default = Label(":emulator")),
        "_gpu": attr.label(default = Label(":gpu")),
    },
)

def gpu_condition(name, found):
    """Declares a config_setting that holds when tests have a GPU. found says whether configuring found one."""
    declare_condition(name, _has_gpu, found = found)
