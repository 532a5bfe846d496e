"""Configures the ROCm of a remote executor, for `WORKSPACE` or a module extension of your own.

This is a separate file because Bazel loads it only with `--experimental_repo_remote_exec`.
"""

load(":private/repositories/attributes.bzl", "CONFIGURE_RULE_ATTRS")
load(":private/repositories/configure.bzl", "configure_toolkit")
load(":private/repositories/declare.bzl", "declare_repositories")
load(":private/tables.bzl", "VARIABLES")

_remote_rocm_repository = repository_rule(
    implementation = configure_toolkit,
    attrs = CONFIGURE_RULE_ATTRS | {"environ": attr.string_dict(), "_remote": attr.bool(default = True)},
    configure = True,
    environ = VARIABLES,
    remotable = True,
)

def remote_rocm_configure(name, environ = {}, exec_properties = {}, executor_cpu = "amd64", **kwargs):
    """Creates a repository that describes the ROCm installed on a remote executor. ROCm is always on in it.

    It runs `rocm_config` on the executor, so the client needs no ROCm.

    Args:
      name: The repository's name.
      environ: Environment variables for `rocm_config` on the executor. Those that Bazel is given, as with `--repo_env`, override them.
      exec_properties: The properties that select the executor, such as its container image.
      executor_cpu: The executor's CPU: `amd64` or `arm64`.
      **kwargs: The arguments of [`rocm_configure`](#rocm_configure), except `enabled`, `toolkits`, `xla`, `lock` and those that start with `distro_`.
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
