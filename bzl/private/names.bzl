"""The names of the repositories that the rules create."""

# The value of the toolkit flag that chooses @local_config_rocm.
DEFAULT_TOOLKIT = "default"
DEFAULT_REPOSITORY = "local_config_rocm"

# The rules reach the hub by this name, because a workspace may have a @rocm of its own.
HUB = "local_config_rocm_hub"

# Marks the library that holds a toolkit's headers, so that the HIP rules can tell whose libraries a target depends on.
TOOLKIT_TAG = "rocm_toolkit"

# Those of the name of a toolkit or a library.
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

def display_repository(canonical_name):
    """Returns the name by which a user knows a repository."""
    return canonical_name.replace("~override", "").replace("~", "+").rstrip("+").rpartition("+")[2]

def toolkit_repository(toolkit):
    """Returns the name of a named toolkit's repository."""
    return "rocm_{}_toolkit".format(toolkit)

def group_suffix(group):
    """Returns what the repository of a lock's group has after the name of its toolkit's."""
    return "_lib_" + group

def in_repository(canonical_name, target):
    """Returns a label without making its repository a dependency that Bazel fetches in any case."""
    return Label("@@{}//{}".format(canonical_name, target))  # buildifier: disable=canonical-repository

def in_hub(name):
    """Returns the label of a target of the hub."""
    return Label("@{}//:{}".format(HUB, name))
