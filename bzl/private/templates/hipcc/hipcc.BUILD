# The names that rules_ml_toolchain expects, for the ROCm of @local_config_rocm.

load("@BZL//:private/for_generated_repositories/toolkit.bzl", "INVALID_LABEL_PATTERNS")  # buildifier: disable=canonical-repository

package(default_visibility = ["//visibility:public"])

config_setting(
    name = "using_hipcc",
    define_values = {"using_rocm": "true"},
)

alias(
    name = "hip_runtime",
    actual = "@local_config_rocm//rocm:hip",
)

# rules_ml_toolchain derives paths from this target's package, so the files must lie in this repository.
filegroup(
    name = "toolchain_data",
    srcs = glob(
        [
            "rocm_dist/.info/*",
            "rocm_dist/amdgcn/**",
            "rocm_dist/bin/*",
            "rocm_dist/include/**",
            "rocm_dist/lib/*.so*",
            "rocm_dist/lib/llvm*/**",
            "rocm_dist/lib/rocm_sysdeps/lib/*",
            "rocm_dist/llvm/**",
            "rocm_dist/share/hip/*",
        ],
        allow_empty = True,
        exclude = INVALID_LABEL_PATTERNS,
    ),
)

alias(
    name = "rocm_root",
    actual = ":toolchain_data",
)
