# ROCm's headers and libraries. With ROCm off the same targets exist, and are empty.

load("@BZL//:private/for_generated_repositories/toolkit.bzl", "rocm_package")  # buildifier: disable=canonical-repository
load(":config.bzl", "LIBRARIES", "ROCM")
load(":environment.bzl", "ADDED_LIBRARIES", "RBE_IMAGE", "RBE_POOL", "TAKES_FLAG_ALIASES")
load(":rules.bzl", "link_options")

package(
    default_visibility = ["//visibility:public"],
    features = ["system_include_paths"],  # Without it Bazel 9 passes -I, and warnings in ROCm's headers fail -Werror.
)

rocm_package(
    name = "rocm",
    added_libraries = ADDED_LIBRARIES,
    libraries = LIBRARIES,
    link_options = link_options,
    rbe_image = RBE_IMAGE,
    rbe_pool = RBE_POOL,
    rocm = ROCM,
    takes_flag_aliases = TAKES_FLAG_ALIASES,
)
