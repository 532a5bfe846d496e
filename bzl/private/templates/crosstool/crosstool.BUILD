# A C++ toolchain whose compiler is rocm_config's driver: clang for "-x rocm", the host's for the rest.

load("@BZL//:private/toolkit/crosstool_package.bzl", "crosstool_package")  # buildifier: disable=canonical-repository
load("//rocm:config.bzl", "CROSSTOOL")
load(":toolchain_config.bzl", "toolchain_config")

package(default_visibility = ["//visibility:public"])

crosstool_package(
    name = "toolchain",
    crosstool = CROSSTOOL,
    toolchain_config = toolchain_config,
)
