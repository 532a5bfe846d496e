# The precompiled headers of rocm_library.

load("@BZL//:private/for_generated_repositories/hub.bzl", "crosstool_precompiled_headers")  # buildifier: disable=canonical-repository
load("//rocm:config.bzl", "HIP", "ROCM_GPU_ARCHITECTURES")
load("//rocm:environment.bzl", "SYSTEM_INCLUDES_HASH")

crosstool_precompiled_headers(
    name = "headers",
    driver = "//crosstool:clang/bin/crosstool_wrapper_driver_is_not_gcc",
    headers = "//rocm:rocm_headers",
    supports_split_compile = HIP.splits,
    system_includes_hash = SYSTEM_INCLUDES_HASH,
    tags = ["manual"],
    targets = ROCM_GPU_ARCHITECTURES,
    visibility = ["//visibility:public"],
)
