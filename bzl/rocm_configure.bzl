"""Configures ROCm from a WORKSPACE file or a module extension. See docs/rules.md."""

load(":private/configure.bzl", "ATTRS", "configure")
load(":private/inputs.bzl", "VARIABLES")
load(":private/repositories.bzl", "declare_repositories")
load(":private/watch.bzl", "BAZEL_WATCHES", "UNWATCHED_VARIABLES")

_rocm_repository = repository_rule(
    implementation = configure,
    attrs = ATTRS,
    configure = True,
    environ = VARIABLES + UNWATCHED_VARIABLES,
    local = not BAZEL_WATCHES,  # an older Bazel at least looks again when its server starts
)

def rocm_configure(name, **kwargs):
    """Creates a repository that describes this machine's ROCm, or a pinned one.

    Args:
      name: normally "local_config_rocm". With that name @config_rocm_hipcc is created too.
      **kwargs: the attributes that docs/rules.md lists.
    """
    declare_repositories(_rocm_repository, name, **kwargs)
