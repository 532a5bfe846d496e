"""hip_binary and hip_test: a hip_library, linked by the user's own C++ rule."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load(":private/hip/library.bzl", "COMPILE_ATTRS", "hip_library")

_SHARED_ATTRS = ["compatible_with", "data", "features", "restricted_to", "target_compatible_with", "testonly", "toolchains"]

def _program(link, name, **kwargs):
    for_library = {key: kwargs.pop(key) for key in COMPILE_ATTRS if key in kwargs}
    for_library |= {key: kwargs[key] for key in _SHARED_ATTRS if key in kwargs}
    hip_library(
        name = name + "_hip",
        alwayslink = True,
        joins_rdc = True,
        tags = depset((kwargs.get("tags") or []) + ["manual"]).to_list(),
        visibility = ["//visibility:private"],
        **for_library
    )
    link(name = name, deps = [name + "_hip"], **kwargs)

def hip_binary(name, **kwargs):
    """A program of HIP sources.

    Args:
      name: its name.
      **kwargs: those of hip_library that are about compiling, and those of cc_binary.
    """
    _program(cc_binary, name, **kwargs)

def hip_test(name, needs_gpu = False, testonly = True, target_compatible_with = [], **kwargs):
    """A test of HIP sources.

    Args:
      name: its name.
      needs_gpu: skips the test where there is no GPU.
      testonly: as in any rule.
      target_compatible_with: as in any rule.
      **kwargs: those of hip_library that are about compiling, and those of cc_test.
    """
    if needs_gpu:
        target_compatible_with = target_compatible_with + select({
            Label("@local_config_rocm//hip:has_gpu"): [],
            "//conditions:default": [Label("@platforms//:incompatible")],
        })
    _program(cc_test, name, testonly = testonly, target_compatible_with = target_compatible_with, **kwargs)
