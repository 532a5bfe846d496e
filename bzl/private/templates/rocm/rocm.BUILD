# ROCm's headers and libraries. With ROCm off the same targets exist, and are empty.

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":config.bzl", "LIBRARIES", "ROCM")
load(":environment.bzl", "RBE_IMAGE", "RBE_POOL")
load(":flags.bzl", "bool_flag", "string_flag")
load(":library.bzl", "component_library")

package(
    default_visibility = ["//visibility:public"],
    features = ["system_include_paths"],  # without it Bazel 9 passes -I, and ROCm's headers break -Werror
)

exports_files([
    "build_defs.bzl",
    "config.bzl",
])

# Any bzl_library takes a file, while an older one refuses a rule that is not skylib's.
alias(
    name = "build_defs_bzl",
    actual = "build_defs.bzl",
)

config_setting(
    name = "using_hipcc",
    define_values = {"using_rocm_hipcc": "true"},
)

bool_flag(
    name = "use_rocm_hermetic_rpath",
    build_setting_default = False,
)

string_flag(
    name = "rocm_path_type",
    build_setting_default = "system",
    values = [
        "hermetic",
        "link_only",
        "multiple",
        "system",
    ],
)

[
    config_setting(
        name = name,
        flag_values = {flag: value},
    )
    for name, flag, value in [
        ("hermetic_by_rpath", ":use_rocm_hermetic_rpath", "True"),
        ("hermetic_by_type", ":rocm_path_type", "hermetic"),
        ("link_only", ":rocm_path_type", "link_only"),
        ("multiple_rocm_paths", ":rocm_path_type", "multiple"),
    ]
]

alias(
    name = "build_hermetic",
    actual = select({
        ":hermetic_by_rpath": ":hermetic_by_rpath",
        "//conditions:default": ":hermetic_by_type",
    }),
)

HEADERS = glob(
    ["rocm/include/**"],
    allow_empty = True,
)

cc_library(
    name = "rocm_config",
    hdrs = ["rocm/rocm_config.h"],
    includes = ["."],
)

cc_library(
    name = "rocm_headers",
    hdrs = HEADERS + ["rocm/rocm_config.h"],
    defines = ROCM.defines,
    features = ["-parse_headers"],
    includes = [
        ".",
        "rocm/include",
    ] + ROCM.includes,
    deps = [":rocm_rpath"],
)

cc_library(
    name = "rocm_rpath",
    deps = select({
        ":link_only": [],
        "//conditions:default": [":rpath"],
    }),
)

cc_library(
    name = "rpath",
    linkopts = select({
        ":build_hermetic": ROCM.hermetic_rpaths + ROCM.rpaths,
        "//conditions:default": ROCM.rpaths,
    }),
    visibility = ["//visibility:private"],
)

[component_library(
    name = name,
    library = library,
) for name, library in LIBRARIES.items()]

alias(
    name = "hip_runtime",
    actual = ":hip",
)

alias(
    name = "rocprofiler-sdk",
    actual = ":rocprofiler_sdk",
    tags = ["manual"],
)

cc_library(
    name = "rocm",
    tags = ["manual"],
    deps = [":rocm_headers"] + ROCM.umbrella,
)

# Macros add these to deps, which may name :rocm_headers or :hip already.
cc_library(
    name = "implicit_headers",
    deps = [":rocm_headers"],
)

cc_library(
    name = "implicit_hip",
    deps = [":hip"],
)

filegroup(
    name = "rocm_root",
    srcs = ROCM.bundler,
)

filegroup(
    name = "rocminfo",
    srcs = ROCM.rocminfo,
    data = [":hsa_runtime_runfiles"],
)

# What actions read of a pinned toolkit. A local install is no input of theirs.
filegroup(
    name = "toolkit_files",
    srcs = ROCM.toolkit + (HEADERS + [":hip_runfiles"] if ROCM.toolkit else []),
)

filegroup(
    name = "toolchain_data",
    srcs = glob(
        [
            "rocm_dist/.info/*",
            "rocm_dist/amdgcn/**",
            "rocm_dist/bin/*",
            "rocm_dist/lib/llvm*/**",
            "rocm_dist/llvm/**",
            "rocm_dist/share/hip/*",
        ],
        allow_empty = True,
    ) + [":toolkit_files"],
)

filegroup(
    name = "all_files",
    srcs = [":toolchain_data"] + HEADERS + [name + "_runfiles" for name in LIBRARIES],
)

platform(
    name = "linux_x64",
    constraint_values = [
        "@bazel_tools//tools/cpp:clang",
        "@platforms//cpu:x86_64",
        "@platforms//os:linux",
    ],
    exec_properties = {
        "OSFamily": "Linux",
        "Pool": RBE_POOL,
    } | ({"container-image": "docker://" + RBE_IMAGE.removeprefix("docker://")} if RBE_IMAGE else {}),
)
