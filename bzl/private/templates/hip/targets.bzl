"""Expands a list of targets at analysis time, by looking its entries up in the table that rocm_config wrote."""

load("//rocm:config.bzl", "HIP", "ROCM", "ROCM_GPU_ARCHITECTURES")

def _split(text):
    for separator in [";", " ", "\t", "\n", "\r"]:
        text = text.replace(separator, ",")
    return [entry for entry in text.lower().split(",") if entry]

def _look_up(entry, source):
    if entry == "native" and entry not in HIP.spellings:
        fail("{}: \"native\" stands for this machine's GPUs, and none was found that can be built for. Name the targets.".format(source))
    if entry not in HIP.spellings:
        fail("{}: {} is not a target that this ROCm can build. It builds {}. To see why, run: rocm_config targets --targets={}".format(
            source,
            repr(entry),
            ", ".join(HIP.spellings["all"]),
            entry,
        ))
    return HIP.spellings[entry]

def expand_targets(text, source):
    """Returns the target IDs that a list stands for.

    Args:
      text: the list. If it is empty, the result is the configured targets.
      source: the flag or attribute that holds it, for messages.

    Returns:
      The IDs, in order and without repeats.
    """
    entries = _split(text)
    if not entries or not ROCM.enabled:
        return ROCM_GPU_ARCHITECTURES
    wanted, removed = {}, []
    for entry in entries:
        if not entry.startswith("-"):
            wanted |= {target: None for target in _look_up(entry, source)}
        elif entry[1:] in HIP.spellings or entry[1:] not in HIP.processors:  # removing what cannot be built is no fault
            removed += _look_up(entry[1:], source)
    targets = [target for target in wanted if target not in removed and target.partition(":")[0] not in removed]
    if not targets:
        fail("{}: {} leaves no target. Name at least one.".format(source, repr(text)))
    return targets
