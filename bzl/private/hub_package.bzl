"""The targets of the hub: aliases that follow the toolkit flag.

Bazel loads only the branch of a select that is taken, so a toolkit that is not chosen is never fetched.
"""

load(":private/flags.bzl", "FlagInfo", "flag_name")
load(":private/hip/host.bzl", "host_toolchain")
load(":private/hip/precompiled.bzl", "shared_precompiled_headers")
load(":private/messages.bzl", "refuse")
load(":private/off/config.bzl", "HIP", "LIBRARIES")

_PRIVATE = ["//visibility:private"]

# The value of a choice with ROCm off. No toolkit can have this name.
_OFF = "(off)"

def _choice_impl(ctx):
    flag = ctx.attr._toolkit
    name = flag[FlagInfo].value
    if name not in ctx.attr.repositories:
        refuse(
            "{} is {}, and no toolkit has that name. The toolkits are: {}.".format(flag_name(flag.label), repr(name), ", ".join(ctx.attr.repositories)),
            "to add one, call rocm.toolkit in the root MODULE.bazel, or pass toolkits to rocm_configure",
        )
    on = ctx.attr._enable[FlagInfo].value and ctx.attr.repositories[name] != ""
    return [config_common.FeatureFlagInfo(value = (ctx.attr.value_if_on or name) if on else _OFF)]

_choice = rule(
    implementation = _choice_impl,
    doc = "Tells a config_setting which toolkit is chosen, and refuses an unknown one.",
    attrs = {
        "repositories": attr.string_dict(),
        "value_if_on": attr.string(doc = "The value for any toolkit that is on, in place of its name."),
        "_enable": attr.label(default = Label(":enable")),
        "_toolkit": attr.label(default = Label(":toolkit")),
    },
)

def hub_package(name, repositories, added, binary):
    """Declares the targets.

    Args:
      name: the prefix of the private ones.
      repositories: each toolkit's repository, or "" if it is off.
      added: the names of the libraries that the workspace added.
      binary: the label of rocm_config.
    """
    on = {toolkit: repository for toolkit, repository in repositories.items() if repository}
    _choice(name = name + "_toolkit", repositories = repositories, visibility = _PRIVATE)
    _choice(name = name + "_state", repositories = repositories, value_if_on = "on", visibility = _PRIVATE)
    native.config_setting(name = "is_enabled", flag_values = {name + "_state": "on"})
    native.config_setting(name = name + "_never", flag_values = {name + "_state": "never"})
    for toolkit in on:
        native.config_setting(name = "toolkit_" + toolkit, flag_values = {name + "_toolkit": toolkit})

    # With ROCm off, whatever depends on a library or on the compiler is skipped. This still refuses an unknown toolkit.
    native.filegroup(
        name = name + "_off",
        target_compatible_with = select({":is_enabled": [], "//conditions:default": ["@platforms//:incompatible"]}),
    )

    def follow(alias, package, if_off, tags = []):
        branches = {":toolkit_" + toolkit: "@{}//{}:{}".format(repository, package, alias) for toolkit, repository in on.items()}
        native.alias(name = alias, actual = select(branches | {"//conditions:default": if_off}), tags = tags)

    for library in ["hip_runtime", "rocm", "rocm_config", "rocm_headers", "rocprofiler-sdk"] + list(LIBRARIES) + [each for each in added if each not in LIBRARIES]:
        follow(library, "rocm", name + "_off", tags = [] if library == "hip" else ["manual"])  # a toolkit may lack any other
    for condition in ["has_gpu"] + HIP.processors:
        follow(condition, "hip", name + "_never")
    for part in ["compiler", "runtime"]:
        follow(part, "hip", name + "_off")
    follow("emulator", "hip", name + "_off", tags = ["manual"])
    native.alias(name = name + "_binary", actual = binary, tags = ["manual"])
    host_toolchain(name = "host_toolchain", tags = ["LINKABLE_MORE_THAN_ONCE", "manual"])
    shared_precompiled_headers(name = "precompiled_headers", tags = ["manual"])
    native.toolchain(name = "toolchain", target_settings = [":is_enabled"], toolchain = ":compiler", toolchain_type = Label(":toolchain_type"))
