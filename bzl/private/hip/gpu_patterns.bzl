"""Matches GPU targets against the patterns of only_targets and target_copts."""

load(":private/hip/gpu_targets.bzl", "processor_of", "split_list")
load(":private/messages.bzl", "fail_with_fix")
load(":private/tables.bzl", "FAMILIES", "GENERIC_TARGETS")

visibility("private")

_FEATURES = ["sramecc+", "sramecc-", "xnack+", "xnack-"]

def _matches_text(pattern, text):
    parts = pattern.split("*")
    if len(parts) == 1 or not text.startswith(parts[0]):
        return pattern == text
    position = len(parts[0])
    for part in parts[1:-1]:
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return text[position:].endswith(parts[-1])

def _edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i in range(len(a)):
        previous, row = row, [i + 1]
        for j in range(len(b)):
            row.append(min(previous[j + 1] + 1, row[j] + 1, previous[j] + int(a[i] != b[j])))
    return row[-1]

def _nearest(name, processors):
    """Returns the pattern that was probably meant. Of two that are as near, it takes the one that starts more like the name."""
    candidates = processors + FAMILIES.keys()
    if "*" in name:
        candidates = [processor[:length] + "*" for processor in processors for length in range(len("gfx9"), len(processor) + 1)]
    shared_start = lambda other: len([length for length in range(1, len(name) + 1) if other.startswith(name[:length])])
    return sorted(depset(candidates).to_list(), key = lambda other: (_edit_distance(name, other), -shared_start(other)))[0]

def _parse(info, entry, source):
    """Returns a struct of the `processors` that an entry names, the `features` that it asks for, and whether it `removes`."""
    name, _, features = entry.removeprefix("-").partition(":")
    features = features.split(":") if features else []
    for feature in features:
        if not [known for known in _FEATURES if _matches_text(feature, known)]:
            fail_with_fix("{}: {} has the unknown feature {}".format(source, repr(entry), repr(feature)), "use one of " + ", ".join(_FEATURES))
    processors = (
        [processor for processor in info.processors if _matches_text("*" if name == "all" else name, processor)] or
        FAMILIES.get(name) or
        [processor_of(target) for target in info.spellings.get(name, [])]
    )
    if not processors and name != "native":
        fail_with_fix("{}: {} matches no processor".format(source, repr(entry)), "did you mean {}?".format(repr(_nearest(name, info.processors))))
    return struct(features = features, processors = processors, removes = entry.startswith("-"))

def _matches(patterns, target):
    processor, features = processor_of(target), target.split(":")[1:]
    has_feature = lambda wanted: any([_matches_text(wanted, feature) for feature in features + [""]])
    named = lambda removes: [
        name
        for pattern in patterns
        if pattern.removes == removes and all([has_feature(wanted) for wanted in pattern.features])
        for name in pattern.processors
    ]
    members, added, removed = GENERIC_TARGETS.get(processor, [processor]), named(False), named(True)
    is_added = all([pattern.removes for pattern in patterns]) or processor in added or all([member in added for member in members])
    return is_added and not [name for name in members + [processor] if name in removed]

def matching_targets(info, patterns, targets, source):
    """Returns those of some GPU targets that a list of patterns matches.

    Args:
      info: a GpuTargetsInfo.
      patterns: a list of strings, each of one or more patterns. Without any, every target matches.
      targets: a list of target IDs.
      source: the attribute that holds the patterns, for messages.

    Returns:
      The IDs, in their order.
    """
    parsed = [_parse(info, entry, source) for entry in split_list(",".join(patterns))]
    return [target for target in targets if _matches(parsed, target)] if parsed else targets

def options_by_target(info, options_by_pattern, targets, source):
    """Applies target_copts.

    Args:
      info: a GpuTargetsInfo.
      options_by_pattern: a dict from patterns to lists of options.
      targets: a list of target IDs.
      source: the attribute that holds the dict, for messages.

    Returns:
      A dict from each target that has options to those of all patterns that match it, in the dict's order.
    """
    options = {}
    for pattern, more in options_by_pattern.items():
        if not split_list(pattern):
            fail_with_fix("{}: a pattern is empty".format(source), "name some GPU targets, or use device_copts")
        for target in matching_targets(info, [pattern], targets, source):
            options[target] = options.get(target, []) + more
    return {target: words for target, words in options.items() if words}
