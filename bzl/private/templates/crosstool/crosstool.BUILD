# A C++ toolchain whose compiler is rocm_config's driver. It runs ROCm's clang for "-x rocm", and the host compiler otherwise.

load("@BZL//:private/for_generated_repositories/crosstool.bzl", "crosstool_package")  # buildifier: disable=canonical-repository
load("//rocm:config.bzl", "CROSSTOOL")
load(":toolchain_config.bzl", "toolchain_config")

package(default_visibility = ["//visibility:public"])

crosstool_package(
    name = "toolchain",
    crosstool = CROSSTOOL,
    toolchain_config = toolchain_config,
)
