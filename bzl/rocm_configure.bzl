"""Configures ROCm from a WORKSPACE file or a module extension. See docs/rules.md."""

load(":private/components.bzl", "component")
load(":private/configure.bzl", "RULE_ATTRS", "configure")
load(":private/inputs.bzl", "VARIABLES")
load(":private/repositories.bzl", "TOOLKIT_ATTRS", "declare_repositories")
load(":private/watch.bzl", "BAZEL_WATCHES", "UNWATCHED_VARIABLES")

_rocm_repository = repository_rule(
    implementation = configure,
    attrs = dict(RULE_ATTRS, toolkit = attr.string(doc = "The name of a named toolkit.")),
    configure = True,
    environ = VARIABLES + UNWATCHED_VARIABLES,
    local = not BAZEL_WATCHES,  # an older Bazel at least looks again when its server starts
)

def rocm_toolkit(name, **kwargs):
    """Describes a named toolkit, for the toolkits argument of rocm_configure.

    Args:
      name: the value of the toolkit flag that chooses it.
      **kwargs: the attributes of rocm_configure that choose an install or targets.

    Returns:
      An opaque value.
    """
    for key in kwargs:
        if key not in TOOLKIT_ATTRS:
            fail("the toolkit {} is given {}, which is none of its attributes: {}".format(repr(name), key, ", ".join(sorted(TOOLKIT_ATTRS))))
    return struct(name = name, attributes = kwargs)

def rocm_component(name, **kwargs):
    """Describes a library of ROCm, for the libraries argument of rocm_configure. It is WORKSPACE's rocm.library.

    Args:
      name: its target in //rocm. The name of a target that exists adds to that one.
      **kwargs: soname, headers, includes, defines, deps and data, which docs/labels.md describes.

    Returns:
      An opaque value.
    """
    return component(name, kwargs)

def rocm_configure(name, toolkits = [], hub = None, libraries = [], **kwargs):
    """Creates a repository that describes this machine's ROCm, or a pinned one.

    Args:
      name: normally "local_config_rocm". That name makes it the default toolkit of the HIP rules,
        and creates @config_rocm_hipcc too.
      toolkits: other toolkits, from rocm_toolkit.
      hub: the name of a repository to create, whose libraries follow the toolkit flag. With
        toolkits it is "rocm" by default; without, there is none.
      libraries: more libraries for every toolkit, from rocm_component.
      **kwargs: the attributes that docs/rules.md lists.
    """
    declare_repositories(_rocm_repository, name, toolkits = toolkits, hub = "rocm" if toolkits and hub == None else hub, libraries = libraries, **kwargs)
