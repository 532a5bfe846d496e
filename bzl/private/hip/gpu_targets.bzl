"""Expands a list of GPU targets at analysis time, by looking each entry up in a table that rocm_config wrote."""

load(":private/flags.bzl", "FlagInfo", "flag_name")
load(":private/messages.bzl", "fail_with_fix")

visibility("private")

GpuTargetsInfo = provider(
    "The GPU targets of a toolkit.",
    fields = {
        "chosen": "The target IDs of the flag, or else the configured ones.",
        "gpus": "The target ID of each of this machine's GPUs that a test may get.",
        "hip_major": "The major version of HIP.",
        "processors": "Every processor that is known, whether or not the toolkit can build for it.",
        "spellings": "Maps each entry that a list may have, in lower case, to the target IDs that it stands for.",
        "variables": "The masks and overrides that those GPUs were found with, as a dict.",
    },
)

def processor_of(target):
    """Returns the processor of a target ID: "gfx90a" for "gfx90a:xnack+"."""
    return target.partition(":")[0]

def split_list(text):
    """Returns the entries of a list of GPU targets, in lower case."""
    for separator in [";", " ", "\t", "\n", "\r"]:
        text = text.replace(separator, ",")
    return [entry for entry in text.lower().split(",") if entry]

def _look_up(info, entry, source):
    if entry == "native" and entry not in info.spellings:
        fail_with_fix("{}: \"native\" stands for this machine's GPUs, and none was found that can be built for".format(source), "name the targets")
    if entry not in info.spellings:
        fail_with_fix(
            "{}: {} is not a target that this ROCm can build. It builds {}".format(source, repr(entry), ", ".join(info.spellings["all"])),
            "name one of those. To see why, run: rocm_config targets --targets=" + entry,
        )
    return info.spellings[entry]

def expand_gpu_targets(info, text, source):
    """Returns the target IDs that a list of GPU targets stands for.

    Args:
      info: a GpuTargetsInfo.
      text: the list, as one string. If it is empty, the result is info.chosen.
      source: the flag or attribute that holds the list, for messages.

    Returns:
      The IDs, in order and without repeats.
    """
    entries = split_list(text)
    if not entries:
        return info.chosen
    wanted, removed = {}, []
    for entry in entries:
        if not entry.startswith("-"):
            wanted |= {target: None for target in _look_up(info, entry, source)}
        elif entry[1:] in info.spellings or entry[1:] not in info.processors:  # Removing a processor that the toolkit cannot build is no error.
            removed += _look_up(info, entry[1:], source)
    targets = [target for target in wanted if target not in removed and processor_of(target) not in removed]
    if not targets:
        fail_with_fix("{}: {} leaves no target".format(source, repr(text)), "name at least one")
    return targets

def _gpu_targets_impl(ctx):
    table = {name: getattr(ctx.attr, name) for name in ["gpus", "hip_major", "processors", "spellings", "variables"]}
    flag = ctx.attr._targets
    configured = GpuTargetsInfo(chosen = ctx.attr.configured, **table)
    chosen = expand_gpu_targets(configured, flag[FlagInfo].value if ctx.attr.enabled else "", flag_name(flag.label))
    return [GpuTargetsInfo(chosen = chosen, **table)]

gpu_targets = rule(
    implementation = _gpu_targets_impl,
    doc = "Provides a toolkit's GpuTargetsInfo, after applying the targets flag.",
    attrs = {
        "configured": attr.string_list(doc = "The targets that were named or detected."),
        "enabled": attr.bool(doc = "Whether ROCm is on. If not, there is no table, and the flag is ignored."),
        "gpus": attr.string_list(doc = "As in GpuTargetsInfo."),
        "hip_major": attr.int(doc = "As in GpuTargetsInfo."),
        "processors": attr.string_list(doc = "As in GpuTargetsInfo."),
        "spellings": attr.string_list_dict(doc = "As in GpuTargetsInfo."),
        "variables": attr.string_dict(doc = "As in GpuTargetsInfo."),
        "_targets": attr.label(default = Label(":targets")),
    },
)
