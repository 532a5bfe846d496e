"""Configures the ROCm of a remote executor. See docs/remote.md.

Bazel loads this file only with --experimental_repo_remote_exec, so it is one of its own.
"""

load(":private/configure.bzl", "RULE_ATTRS", "configure")
load(":private/inputs.bzl", "VARIABLES")
load(":private/repositories.bzl", "declare_repositories")

_remote_rocm_repository = repository_rule(
    implementation = configure,
    attrs = dict(RULE_ATTRS, environ = attr.string_dict(), _remote = attr.bool(default = True)),
    configure = True,
    environ = VARIABLES,
    remotable = True,
)

def remote_rocm_configure(name, environ = {}, exec_properties = {}, executor_cpu = "amd64", **kwargs):
    """Creates a repository that describes the ROCm of a remote executor. It is always on.

    Args:
      name: the repository's name.
      environ: variables for the executor. Those that Bazel itself is given win over them.
      exec_properties: what chooses the executor, such as its container image.
      executor_cpu: "amd64" or "arm64".
      **kwargs: the attributes of rocm_configure, but toolkits and those of a pinned toolkit.
    """
    declare_repositories(
        _remote_rocm_repository,
        name,
        cpu = executor_cpu,
        enabled = True,
        environ = environ,
        exec_properties = exec_properties,
        remote = True,
        **kwargs
    )
