# The precompiled headers of rocm_library.

load("@BZL//:private/toolkit/crosstool_precompiled.bzl", "crosstool_precompiled_headers")  # buildifier: disable=canonical-repository
load("//rocm:config.bzl", "HIP", "ROCM_GPU_ARCHITECTURES")
load("//rocm:environment.bzl", "SYSTEM_LISTING")

crosstool_precompiled_headers(
    name = "headers",
    driver = "//crosstool:clang/bin/crosstool_wrapper_driver_is_not_gcc",
    headers = "//rocm:rocm_headers",
    supports_split_compile = HIP.splits,
    system_listing = SYSTEM_LISTING,
    tags = ["manual"],
    targets = ROCM_GPU_ARCHITECTURES,
    visibility = ["//visibility:public"],
)
