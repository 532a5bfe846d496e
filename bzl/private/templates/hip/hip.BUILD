# The toolchain, flags and conditions of hip_library.

load("//rocm:config.bzl", "HIP", "ROCM")
load("//rocm:environment.bzl", "TOOLCHAIN_TYPE")
load("//rocm:flags.bzl", "bool_flag", "repeated_flag", "string_flag")
load(":toolchain.bzl", "hip_toolchain", "target_condition")

package(default_visibility = ["//visibility:public"])

string_flag(
    name = "targets",
    build_setting_default = "",
)

repeated_flag(
    name = "copt",
    build_setting_default = "",
)

bool_flag(
    name = "gpu",
    build_setting_default = HIP.has_gpu,
)

config_setting(
    name = "has_gpu",
    flag_values = {":gpu": "True"},
)

# With ROCm off this is incompatible, and so is every rule that would use it.
hip_toolchain(
    name = "compiler",
    copt = ":copt",
    driver = "//crosstool:clang/bin/crosstool_wrapper_driver_is_not_gcc" if ROCM.enabled else None,
    files = ["//crosstool:files"] if ROCM.enabled else [],
    runtime = "//rocm:hip",
    target_compatible_with = [] if ROCM.enabled else ["@platforms//:incompatible"],
    targets = ":targets",
)

toolchain(
    name = "toolchain",
    toolchain = ":compiler",
    toolchain_type = TOOLCHAIN_TYPE,
)

[target_condition(name = processor) for processor in HIP.processors]
