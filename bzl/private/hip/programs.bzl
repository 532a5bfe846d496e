"""The macros of the HIP rules. A hip_binary or a hip_test is a hip_library, linked by the user's own cc_binary."""

load("@rules_cc//cc:defs.bzl", "cc_binary")
load(":private/hip/code_object.bzl", hip_code_object_rule = "hip_code_object")
load(":private/hip/executable.bzl", "renamed", hip_binary_rule = "hip_binary", hip_test_rule = "hip_test")
load(":private/hip/library.bzl", "COMPILE_ATTRS", "hip_library")
load(":private/names.bzl", "in_hub")

_PRIVATE = ["//visibility:private"]

# Each attribute goes to the targets that act on it. Those that no list names go to the cc_binary.
_FOR_ALL = ["compatible_with", "deprecation", "restricted_to", "tags", "target_compatible_with", "testonly"]
_FOR_ACTIONS = ["data", "exec_compatible_with", "features", "toolchains"]
_FOR_RUNNING = ["args", "env", "env_inherit", "flaky", "local", "shard_count", "size", "timeout", "visibility"]

def _take(kwargs, keys):
    return {key: kwargs.pop(key) for key in keys if key in kwargs}

def _exec_properties(properties, group):
    """Leaves out the properties of execution groups that a target does not have."""
    if type(properties) != "dict":
        return properties
    return {key: value for key, value in properties.items() if key.partition(".")[0] == group or not key.startswith(("cpp_link.", "test."))}

def _program(executable_rule, name, runs_only_if = None, **kwargs):
    for_all, for_actions = _take(kwargs, _FOR_ALL), _take(kwargs, _FOR_ACTIONS)
    properties = kwargs.pop("exec_properties", None)
    manual = for_all | {"tags": depset((for_all.get("tags") or []) + ["manual"]).to_list()}

    # A wildcard skips a test that cannot run. It still reaches this library, and so compiles the sources.
    hip_library(
        name = name + "_hip",
        alwayslink = True,
        exec_properties = _exec_properties(properties, None),
        joins_rdc = True,
        linkstatic = True,
        part_of = name,
        visibility = _PRIVATE,
        **(_take(kwargs, COMPILE_ATTRS) | (for_all if runs_only_if else manual) | for_actions)
    )
    linking = {"deps": [name + "_hip"], "exec_properties": _exec_properties(properties, "cpp_link")} | for_actions
    if kwargs.get("linkshared"):  # other rules know a shared library by its cc_binary
        cc_binary(name = name, **(linking | for_all | kwargs))
        return

    for_running = _take(kwargs, _FOR_RUNNING)
    cc_binary(name = name + ".linked", visibility = _PRIVATE, **(linking | manual | kwargs))
    for suffix in [".dwp", ".stripped"]:
        renamed(name = name + suffix, src = name + ".linked" + suffix, visibility = for_running.get("visibility"), **manual)
    if runs_only_if:
        for_all["target_compatible_with"] = (for_all.get("target_compatible_with") or []) + select({
            runs_only_if: [],
            "//conditions:default": [Label("@platforms//:incompatible")],
        })
    executable_rule(
        name = name,
        exec_properties = _exec_properties(properties, "test"),
        library = name + "_hip",
        program = name + ".linked",
        **(for_all | for_actions | for_running)
    )

def hip_binary(name, **kwargs):
    """A program of HIP sources.

    Args:
      name: its name.
      **kwargs: those of hip_library that are about compiling, and those of cc_binary.
    """
    _program(hip_binary_rule, name, **kwargs)

def hip_test(name, needs_gpu = False, testonly = True, target_compatible_with = [], linkstatic = False, stamp = 0, **kwargs):
    """A test of HIP sources.

    Args:
      name: its name.
      needs_gpu: skips the test where there is no GPU.
      testonly: as in any rule.
      target_compatible_with: as in any rule.
      linkstatic: as in cc_test.
      stamp: as in cc_test.
      **kwargs: those of hip_library that are about compiling, and those of cc_test.
    """
    _program(
        hip_test_rule,
        name,
        linkstatic = linkstatic,
        runs_only_if = in_hub("has_gpu") if needs_gpu else None,
        stamp = stamp,
        target_compatible_with = target_compatible_with,
        testonly = testonly,
        **kwargs
    )

def hip_code_object(name, out = None, **kwargs):
    """Kernels for hipModuleLoad: NAME.hsaco, one bundle with each target's code.

    Args:
      name: its name.
      out: the file's name, in place of NAME.hsaco.
      **kwargs: those of hip_library that are about compiling device code.
    """
    hip_code_object_rule(name = name, out = out or name + ".hsaco", **kwargs)
