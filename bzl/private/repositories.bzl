"""Declares a configured repository and those that serve it.

Each of the others is named after it, and is fetched only when it turns out to be needed.
"""

load(":private/configure.bzl", "ATTRS")
load(":private/hipcc.bzl", "hipcc_repository")
load(":private/pinned.bzl", "PINNED_ATTRS", "pinned_repository")
load(":private/tool.bzl", "TOOL_ATTRS", "tool_repository")
load(":private/watch.bzl", "roots_repository")

# All that a user may set.
USER_ATTRS = ATTRS | PINNED_ATTRS | TOOL_ATTRS

def declare_repositories(repository, name, cpu = "", **kwargs):
    """Declares them.

    Args:
      repository: the repository rule that configures.
      name: its name.
      cpu: the CPU that rocm_config will run on, as Go names it; "" for this machine's.
      **kwargs: the attributes of all of them.
    """
    tool_repository(name = name + "_tool", cpu = cpu, **{key: kwargs.pop(key) for key in TOOL_ATTRS if key in kwargs})
    pinned = {key: kwargs.pop(key) for key in PINNED_ATTRS if key in kwargs and key not in ATTRS}
    pinned_repository(name = name + "_distro", distro_url = kwargs.get("distro_url", ""), **pinned)
    roots_repository(name = name + "_roots", rocm_path = kwargs.get("rocm_path", ""))
    repository(name = name, **kwargs)
    if name == "local_config_rocm":
        hipcc_repository(name = "config_rocm_hipcc")
