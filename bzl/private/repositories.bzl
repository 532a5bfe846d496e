"""Declares the repositories of the toolkits, the hub, and those that serve them.

Bazel fetches each only when it turns out to be needed.
"""

load(":private/components.bzl", "component_names", "encode_components")
load(":private/configure.bzl", "ATTRS", "RULE_ATTRS", "configure_group")
load(":private/hipcc.bzl", "hipcc_repository")
load(":private/hub.bzl", "hub_repository")
load(":private/inputs.bzl", "VARIABLES")
load(":private/locked.bzl", "lock_repository")
load(":private/named.bzl", "named_repository")
load(":private/names.bzl", "DEFAULT_REPOSITORY", "DEFAULT_TOOLKIT", "HUB", "NAME_CHARACTERS", "group_suffix", "toolkit_repository")
load(":private/off/config.bzl", "LIBRARIES")
load(":private/pinned.bzl", "PINNED_ATTRS", "pinned_repository")
load(":private/tool.bzl", "TOOL_ATTRS", "tool_repository")
load(":private/watch.bzl", "UNWATCHED_VARIABLES", "roots_repository")

# All that a user may set.
USER_ATTRS = ATTRS | PINNED_ATTRS | TOOL_ATTRS

# Those of a named toolkit. It is on whenever it is chosen, and the behaviours are for the default one, which TensorFlow uses.
TOOLKIT_ATTRS = {key: value for key, value in (ATTRS | PINNED_ATTRS).items() if key not in ["behaviours", "compat", "enabled", "xla"]}

_GROUP_ATTRS = RULE_ATTRS | {"group": attr.string(), "toolkit": attr.string()}
_group_repository = repository_rule(implementation = configure_group, attrs = _GROUP_ATTRS, environ = VARIABLES + UNWATCHED_VARIABLES)

def _declare_groups(name, attributes):
    """A macro cannot read the lock, so each component, after which a group may be named, has its repositories."""
    toolkit = attributes.get("toolkit", "")
    lock_repository(name = name + "_lock", lock = attributes["lock"], toolkit = toolkit)
    for group in LIBRARIES:
        pinned_repository(name = name + group_suffix(group) + "_distro", group = group, locked = True, toolkit = toolkit)
        _group_repository(name = name + group_suffix(group), group = group, **attributes)

def _declare_toolkit(repository, name, **kwargs):
    pinned = {key: kwargs.pop(key) for key in PINNED_ATTRS if key in kwargs and key not in ATTRS}
    pinned_repository(name = name + "_distro", distro_url = kwargs.get("distro_url", ""), locked = bool(kwargs.get("lock")), toolkit = kwargs.get("toolkit", ""), **pinned)
    roots_repository(name = name + "_roots", rocm_path = kwargs.get("rocm_path", ""))
    repository(name = name, **kwargs)
    if kwargs.get("lock"):
        _declare_groups(name, {key: value for key, value in kwargs.items() if key in _GROUP_ATTRS})

def _toolkit_names(toolkits):
    if type(toolkits) != "list" or [toolkit for toolkit in toolkits if not hasattr(toolkit, "attributes")]:
        fail("toolkits must be a list such as [rocm_toolkit(name = \"next\", rocm_path = \"/opt/rocm-7.2\")]")
    names = []
    for toolkit in toolkits:
        if toolkit.name == DEFAULT_TOOLKIT:
            fail("a toolkit is named {}, which is the name of the one that configure describes: set the attributes there, or choose another name".format(repr(toolkit.name)))
        if not toolkit.name or toolkit.name.strip(NAME_CHARACTERS):
            fail("a toolkit is named {}: use only letters, digits, \"_\", \".\" and \"-\"".format(repr(toolkit.name)))
        if toolkit.name in names:
            fail("two toolkits are named {}: rename one".format(repr(toolkit.name)))
        names.append(toolkit.name)
    return names

def declare_repositories(repository, name, cpu = "", remote = False, toolkits = [], hub = None, libraries = [], **kwargs):
    """Declares them.

    Args:
      repository: the repository rule that configures.
      name: its name.
      cpu: the CPU that rocm_config will run on, as Go names it; "" for this machine's.
      remote: whether the rule describes a remote executor.
      toolkits: the named toolkits, from rocm_toolkit.
      hub: the name by which users refer to the hub, or None.
      libraries: the libraries to add to every toolkit, from rocm_component.
      **kwargs: the attributes of the default toolkit and of the binary.
    """
    tool_repository(name = name + "_tool", cpu = cpu, **{key: kwargs.pop(key) for key in TOOL_ATTRS if key in kwargs})
    named_repository(name = name + "_named", xla = kwargs.get("xla"))
    added = encode_components(libraries)
    _declare_toolkit(repository, name, libraries = added, **kwargs)
    if name != DEFAULT_REPOSITORY:
        if toolkits or hub:
            fail("toolkits and hub belong to the call whose name is {}, and this one's is {}: move them there".format(repr(DEFAULT_REPOSITORY), repr(name)))
        return
    hipcc_repository(name = "config_rocm_hipcc")
    names = _toolkit_names(toolkits)
    for toolkit in toolkits:
        _declare_toolkit(repository, toolkit_repository(toolkit.name), enabled = True, libraries = added, toolkit = toolkit.name, **toolkit.attributes)
    for each in [HUB] + ([hub] if hub else []):
        hub_repository(name = each, enabled = kwargs.get("enabled", False), libraries = component_names(added), remote = remote, toolkits = names)
