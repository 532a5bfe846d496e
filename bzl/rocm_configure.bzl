"""The repository macros, for `WORKSPACE` or a module extension of your own.

```starlark
load("@rules_rocm//bzl:rocm_configure.bzl", "rocm_configure")

rocm_configure(name = "local_config_rocm")
```
"""

load(":private/repositories/added_libraries.bzl", "added_library")
load(":private/repositories/attributes.bzl", "CONFIGURE_RULE_ATTRS", "TOOLKIT_TAG_ATTRS")
load(":private/repositories/configure.bzl", "configure_toolkit")
load(":private/repositories/declare.bzl", "declare_repositories")
load(":private/repositories/siblings.bzl", "TOOLKIT_NAME_ATTR")
load(":private/repositories/watch.bzl", "BAZEL_CAN_WATCH", "PER_GPU_VARIABLES")
load(":private/tables.bzl", "VARIABLES")

_rocm_repository = repository_rule(
    implementation = configure_toolkit,
    attrs = CONFIGURE_RULE_ATTRS | {"toolkit": TOOLKIT_NAME_ATTR},
    configure = True,
    environ = VARIABLES + PER_GPU_VARIABLES,
    local = not BAZEL_CAN_WATCH,  # A local rule at least runs again each time the server starts.
)

def rocm_toolkit(name, **kwargs):
    """Describes a further toolkit. It is the `WORKSPACE` form of [`rocm.toolkit`](#rocmtoolkit).

    Args:
      name: The value of the `toolkit` flag that selects this toolkit.
      **kwargs: The other attributes of `rocm.toolkit`.

    Returns:
      An element for the `toolkits` argument of `rocm_configure`.
    """
    for key in kwargs:
        if key not in TOOLKIT_TAG_ATTRS:
            fail("the toolkit {} is given {}, which is none of its attributes: {}".format(repr(name), key, ", ".join(sorted(TOOLKIT_TAG_ATTRS))))
    return struct(name = name, attributes = kwargs)

def rocm_component(name, **kwargs):
    """Describes a ROCm library that the rules do not know. It is the `WORKSPACE` form of [`rocm.library`](#rocmlibrary).

    Args:
      name: The name of the target. The name of an existing library adds to that library.
      **kwargs: The other attributes of `rocm.library`.

    Returns:
      An element for the `libraries` argument of `rocm_configure` or `remote_rocm_configure`.
    """
    return added_library(name, kwargs)

def rocm_configure(name, toolkits = [], hub = None, libraries = [], **kwargs):
    """Creates a repository that describes this machine's ROCm, or a downloaded one.

    Args:
      name: The repository's name. The usual one, `local_config_rocm`, makes it the default toolkit of the HIP rules, and also
        creates `@config_rocm_hipcc`. Only that call takes `toolkits` and `hub`.
      toolkits: Further toolkits, from [`rocm_toolkit`](#rocm_toolkit).
      hub: The name under which to create [`@rocm`](#the-repository-rocm). With `toolkits`, the default is `rocm`. Without, there is no hub
        by default, because the workspace may have another repository of that name.
      libraries: Further libraries for every toolkit, from [`rocm_component`](#rocm_component).
      **kwargs: The attributes of [`rocm.configure`](#rocmconfigure).
    """
    declare_repositories(_rocm_repository, name, toolkits = toolkits, hub = "rocm" if toolkits and hub == None else hub, libraries = libraries, **kwargs)
