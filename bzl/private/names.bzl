"""The names of the repositories that the rules create, and labels in them."""

visibility("private")

# The value of the toolkit flag that selects @local_config_rocm. BUILD.bazel spells it out as the default, for docs/api.md.
DEFAULT_TOOLKIT = "default"
DEFAULT_REPOSITORY = "local_config_rocm"

# The hub is the repository of aliases that follow the toolkit flag. Users know it as @rocm. The rules use
# a second copy under this name, because a workspace may have an unrelated repository called @rocm.
HUB_REPOSITORY = "local_config_rocm_hub"

# The tag of a toolkit's cc_library targets. The HIP rules use it to tell which toolkits a target depends on.
TOOLKIT_TAG = "rocm_toolkit"

# The values of the flag rocm_path_type.
RPATH_TYPES = ["hermetic", "link_only", "multiple", "system"]

# Files of a toolkit's //crosstool package. The compiler driver and the program of the HIP rules' actions are links to rocm_config.
DRIVER = "clang/bin/crosstool_wrapper_driver_is_not_gcc"
ACTION = "clang/bin/rocm_action"
SETTINGS = "clang/bin/settings.json"

def check_name(kind, name):
    """Fails unless the name of a "toolkit" or a "library" can be part of a target's and a repository's name."""
    if type(name) != "string" or not name or name.strip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"):
        fail("a {} is named {}: use only letters, digits, \"_\", \".\" and \"-\"".format(kind, repr(name)))

def repository_of(label):
    """Returns the canonical name of a label's repository. Bazel 6 has only the older field, and Bazel 9 only the newer."""
    return label.repo_name if hasattr(label, "repo_name") else label.workspace_name

def display_repository(canonical_name):
    """Returns the name by which a user probably knows a repository."""
    return canonical_name.replace("~override", "").replace("~", "+").rstrip("+").rpartition("+")[2]

def toolkit_repository(toolkit):
    """Returns the name of a named toolkit's repository."""
    return "rocm_{}_toolkit".format(toolkit)

def group_suffix(group):
    """Returns the suffix that turns the name of a toolkit's repository into that of one group of its lock."""
    return "_lib_" + group

def canonical_label(canonical_name, target):
    """Returns the label of a target, such as "rocm:hip", in a repository that need not be visible from this one."""
    return Label("@@{}//{}".format(canonical_name, target))  # buildifier: disable=canonical-repository

def hub_label(name):
    """Returns the label of a target of the hub."""
    return Label("@{}//:{}".format(HUB_REPOSITORY, name))
