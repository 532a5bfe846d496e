"""The macros of the HIP rules.

A hip_binary or a hip_test is three targets. NAME_hip is a hip_library of the sources. NAME.linked is a cc_binary
that links it, from the workspace's own rules_cc. NAME is a rule of executable.bzl that runs the program.
"""

load("@rules_cc//cc:defs.bzl", "cc_binary")
load(":private/hip/code_object.bzl", hip_code_object_rule = "hip_code_object")
load(":private/hip/executable.bzl", "renamed_file", hip_binary_rule = "hip_binary", hip_test_rule = "hip_test")
load(":private/hip/library.bzl", "COMPILE_ATTRS", "hip_library")
load(":private/hip/program_conditions.bzl", "program_condition")
load(":private/names.bzl", "hub_label")

visibility("private")

_PRIVATE = ["//visibility:private"]

# Each attribute goes to the targets that act on it: the first two lists to all three, and the third to NAME.
# COMPILE_ATTRS go to the library, and all others to the cc_binary.
_COMMON_ATTRS = ["compatible_with", "deprecation", "restricted_to", "tags", "target_compatible_with", "testonly"]
_ACTION_ATTRS = ["data", "exec_compatible_with", "features", "toolchains"]
_RUN_ATTRS = ["args", "env", "env_inherit", "flaky", "local", "shard_count", "size", "timeout", "visibility"]

def _pop(kwargs, keys):
    return {key: kwargs.pop(key) for key in keys if key in kwargs}

def _exec_properties(properties, group):
    """Leaves out the properties of the execution groups "cpp_link" and "test", except those of group. Bazel rejects a group that a rule does not have."""
    if type(properties) != "dict":
        return properties
    return {key: value for key, value in properties.items() if key.partition(".")[0] == group or not key.startswith(("cpp_link.", "test."))}

def _requiring(attrs, condition):
    """Returns the common attributes of a target that is incompatible unless a condition holds."""
    required = select({condition: [], "//conditions:default": [Label("@platforms//:incompatible")]})
    return attrs | {"target_compatible_with": (attrs.get("target_compatible_with") or []) + required}

def _declare_program(executable_rule, name, gpus = 0, **kwargs):
    common_attrs, action_attrs = _pop(kwargs, _COMMON_ATTRS), _pop(kwargs, _ACTION_ATTRS)
    properties = kwargs.pop("exec_properties", None)
    target_attrs = {"only_targets": kwargs.get("only_targets"), "targets": kwargs.get("targets")}
    if target_attrs["only_targets"]:
        program_condition(name + ".has_targets", name, **target_attrs)
        common_attrs = _requiring(common_attrs, name + ".has_targets")
    manual_attrs = common_attrs | {"tags": depset((common_attrs.get("tags") or []) + ["manual"]).to_list()}

    # A wildcard skips a test that needs a missing GPU. The library of such a test is not manual, so that its sources are still compiled.
    hip_library(
        name = name + "_hip",
        alwayslink = True,
        exec_properties = _exec_properties(properties, None),
        joins_rdc = True,
        linkstatic = True,
        part_of = name,
        visibility = _PRIVATE,
        **(_pop(kwargs, COMPILE_ATTRS) | (common_attrs if gpus else manual_attrs) | action_attrs)
    )
    link_attrs = {"deps": [name + "_hip"], "exec_properties": _exec_properties(properties, "cpp_link")} | action_attrs
    if kwargs.get("linkshared"):  # Other rules expect a shared library to be the cc_binary itself.
        cc_binary(name = name, **(link_attrs | common_attrs | kwargs))
        return

    run_attrs = _pop(kwargs, _RUN_ATTRS)
    cc_binary(name = name + ".linked", visibility = _PRIVATE, **(link_attrs | manual_attrs | kwargs))
    for suffix in [".dwp", ".stripped"]:
        renamed_file(name = name + suffix, src = name + ".linked" + suffix, visibility = run_attrs.get("visibility"), **manual_attrs)
    if gpus:
        program_condition(name + ".has_gpus", name, gpus = gpus, **target_attrs)
        common_attrs = _requiring(common_attrs, name + ".has_gpus")
        run_attrs |= {"gpus": gpus, "launcher": hub_label("hub_binary")}
    executable_rule(
        name = name,
        exec_properties = _exec_properties(properties, "test"),
        library = name + "_hip",
        program = name + ".linked",
        **(common_attrs | action_attrs | run_attrs)
    )

def hip_binary(name, **kwargs):
    """Builds a program from HIP sources.

    The macro declares a private `hip_library`, `NAME_hip`, and a private `cc_binary` that links it, `NAME.linked`. `NAME` has
    the library's output groups and `HipInfo`. With `linkshared`, `NAME` is the `cc_binary` itself, and the output groups are on `NAME_hip`.
    The device links of several `rdc` dependencies are always joined into one.

    Args:
      name: The target's name.
      **kwargs: The attributes of [`hip_library`](#hip_library), except `alwayslink` and `joins_rdc`, and the attributes of `cc_binary`.
    """
    _declare_program(hip_binary_rule, name, **kwargs)

def hip_test(name, gpus = None, needs_gpu = False, testonly = True, target_compatible_with = [], linkstatic = False, stamp = 0, **kwargs):
    """Builds a test from HIP sources. It declares the same targets as [`hip_binary`](#hip_binary).

    Args:
      name: The target's name.
      gpus: The number of [GPUs that the test needs](testing.md). It is skipped where fewer fit its code, as the `gpu` flag decides, and
        a wildcard still compiles its sources. Otherwise it waits for that many free GPUs, and sees only those.
      needs_gpu: The same as `gpus = 1`.
      testonly: As in any rule.
      target_compatible_with: As in any rule.
      linkstatic: Links the static libraries of the dependencies. By default a test links the shared ones, as `cc_test` does.
      stamp: As in `cc_test`.
      **kwargs: The attributes of [`hip_library`](#hip_library), except `alwayslink` and `joins_rdc`, and the attributes of `cc_test`.
    """
    _declare_program(
        hip_test_rule,
        name,
        gpus = gpus or (1 if needs_gpu else 0),
        linkstatic = linkstatic,
        stamp = stamp,
        target_compatible_with = target_compatible_with,
        testonly = testonly,
        **kwargs
    )

def hip_code_object(name, out = None, **kwargs):
    """Calls the rule of the same name with a default for out, which an output attribute cannot have."""
    hip_code_object_rule(name = name, out = out or name + ".hsaco", **kwargs)
