# The headers and libraries of one group of a lock.

load("@BZL//:private/for_generated_repositories/toolkit.bzl", "group_package")  # buildifier: disable=canonical-repository
load(":config.bzl", "INCLUDES", "LIBRARIES", "UNWANTED_KERNELS")
load(":rules.bzl", "link_options")

package(
    default_visibility = ["//visibility:public"],
    features = ["system_include_paths"],  # Without it Bazel 9 passes -I, and warnings in ROCm's headers fail -Werror.
)

group_package(
    name = "headers",
    includes = INCLUDES,
    libraries = LIBRARIES,
    link_options = link_options,
    toolkit = "TOOLKIT",
    unwanted_kernels = UNWANTED_KERNELS,
)
