# This toolkit's HIP toolchain, flags and conditions.

load("@BZL//:private/for_generated_repositories/toolkit.bzl", "hip_package")  # buildifier: disable=canonical-repository
load("//rocm:config.bzl", "HIP", "ROCM", "ROCM_GPU_ARCHITECTURES")
load("//rocm:environment.bzl", "CPU_COUNT", "SYSTEM_INCLUDES_HASH")

package(default_visibility = ["//visibility:public"])

hip_package(
    name = "compiler",
    configured_targets = ROCM_GPU_ARCHITECTURES,
    cpu_count = CPU_COUNT,
    enabled = ROCM.enabled,
    hip = HIP,
    system_includes_hash = SYSTEM_INCLUDES_HASH,
)
