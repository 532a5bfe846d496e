"""Declares the repositories of the toolkits, their siblings and the hub. Bazel fetches each one only when a build needs it."""

load(":private/names.bzl", "DEFAULT_REPOSITORY", "DEFAULT_TOOLKIT", "HUB_REPOSITORY", "check_name", "group_suffix", "toolkit_repository")
load(":private/repositories/added_libraries.bzl", "added_library_names", "encode_libraries")
load(":private/repositories/attributes.bzl", "ARCHIVE_ATTRS", "BINARY_ATTRS", "CONFIGURE_RULE_ATTRS", "DOWNLOAD_ATTRS")
load(":private/repositories/binary.bzl", "binary_repository")
load(":private/repositories/configure.bzl", "lock_group_repository")
load(":private/repositories/download.bzl", "distro_repository", "downloads_repository")
load(":private/repositories/hipcc.bzl", "HIPCC_REPOSITORY", "hipcc_repository")
load(":private/repositories/hub.bzl", "hub_repository")
load(":private/repositories/siblings.bzl", "BINARY_SUFFIX", "DISTRO_SUFFIX", "DOWNLOADS_SUFFIX", "ROOTS_SUFFIX")
load(":private/repositories/watch.bzl", "roots_repository")
load(":private/tables.bzl", "LIBRARY_NAMES")

visibility("private")

def _pop(kwargs, keys):
    return {key: kwargs.pop(key) for key in keys if key in kwargs}

def _declare_toolkit(configure_rule, name, attributes, xla, groups_of_lock):
    toolkit, lock = attributes.get("toolkit", ""), attributes.get("lock")
    download_attributes = {key: value for key, value in attributes.items() if key in DOWNLOAD_ATTRS}
    downloads_repository(name = name + DOWNLOADS_SUFFIX, toolkit = toolkit, **(download_attributes | {"xla": xla}))
    distro_repository(name = name + DISTRO_SUFFIX, toolkit = toolkit)
    roots_repository(name = name + ROOTS_SUFFIX, rocm_path = attributes.get("rocm_path", ""))
    configure_rule(name = name, **{key: value for key, value in attributes.items() if key not in ARCHIVE_ATTRS})
    group_attributes = {key: value for key, value in attributes.items() if key in CONFIGURE_RULE_ATTRS}
    for group in groups_of_lock(lock) if lock else []:
        distro_repository(name = name + group_suffix(group) + DISTRO_SUFFIX, group = group, toolkit = toolkit)
        lock_group_repository(name = name + group_suffix(group), group = group, toolkit = toolkit, **group_attributes)

def _every_group(_lock):
    """A macro cannot read a lock. A group is named after a library, so there is at most one for each."""
    return LIBRARY_NAMES

def _checked_toolkit_names(toolkits):
    if type(toolkits) != "list" or [toolkit for toolkit in toolkits if not hasattr(toolkit, "attributes")]:
        fail("toolkits must be a list such as [rocm_toolkit(name = \"next\", rocm_path = \"/opt/rocm-7.2\")]")
    names = []
    for toolkit in toolkits:
        if toolkit.name == DEFAULT_TOOLKIT:
            fail(
                "a toolkit is named {}, which is the name of the one that configure describes: set the attributes there, or choose another name".format(repr(toolkit.name)),
            )
        check_name("toolkit", toolkit.name)
        if toolkit.name in names:
            fail("two toolkits are named {}: rename one".format(repr(toolkit.name)))
        names.append(toolkit.name)
    return names

def declare_repositories(configure_rule, name, cpu = "", remote = False, toolkits = [], hub = None, libraries = [], groups_of_lock = _every_group, **kwargs):
    """Declares all repositories of one call of rocm_configure or remote_rocm_configure.

    Args:
      configure_rule: the repository rule that configures a toolkit.
      name: the name of the default toolkit's repository.
      cpu: the GOARCH of the machine that rocm_config will run on, or "" for this machine's.
      remote: whether configure_rule runs on a remote executor.
      toolkits: the named toolkits, from rocm_toolkit.
      hub: the name by which users refer to the hub, or None.
      libraries: the libraries to add to every toolkit, from rocm_component.
      groups_of_lock: a function from the label of a lock to the names of the groups that it may have, without the core.
      **kwargs: the attributes of the default toolkit and of the binary.
    """
    binary_repository(name = name + BINARY_SUFFIX, cpu = cpu, **_pop(kwargs, BINARY_ATTRS))
    encoded_libraries = encode_libraries(libraries)
    _declare_toolkit(configure_rule, name, kwargs | {"libraries": encoded_libraries}, kwargs.get("xla"), groups_of_lock)
    if name != DEFAULT_REPOSITORY:
        if toolkits or hub:
            fail("toolkits and hub belong to the call whose name is {}, and this one's is {}: move them there".format(repr(DEFAULT_REPOSITORY), repr(name)))
        return
    hipcc_repository(name = HIPCC_REPOSITORY)
    toolkit_names = _checked_toolkit_names(toolkits)
    for toolkit in toolkits:
        attributes = toolkit.attributes | {"enabled": True, "libraries": encoded_libraries, "toolkit": toolkit.name}
        _declare_toolkit(configure_rule, toolkit_repository(toolkit.name), attributes, kwargs.get("xla"), groups_of_lock)
    for hub_name in [HUB_REPOSITORY] + ([hub] if hub else []):
        hub_repository(
            name = hub_name,
            enabled = kwargs.get("enabled", False),
            libraries = added_library_names(encoded_libraries),
            remote = remote,
            toolkits = toolkit_names,
        )
