# A C++ toolchain whose compiler is rocm_config's driver: clang for "-x rocm", the host's for the rest.

load("@rules_cc//cc:defs.bzl", "cc_toolchain", "cc_toolchain_suite")
load("//rocm:config.bzl", "CROSSTOOL")
load(":toolchain_config.bzl", "DRIVER", "toolchain_config")

package(default_visibility = ["//visibility:public"])

exports_files([DRIVER])

filegroup(name = "empty")

filegroup(
    name = "crosstool_wrapper_driver_is_not_gcc",
    srcs = [
        "clang/bin/settings.json",
        DRIVER,
    ],
)

filegroup(
    name = "files",
    srcs = [
        ":crosstool_wrapper_driver_is_not_gcc",
        "//rocm:toolkit_files",
    ],
)

toolchain_config(
    name = "cc-compiler-local-config",
    rpaths = select({
        "//rocm:link_only": [],
        "//conditions:default": CROSSTOOL.rpaths,
    }),
)

cc_toolchain(
    name = "cc-compiler-local",
    all_files = ":files",
    ar_files = ":empty",
    as_files = ":files",
    compiler_files = ":files",
    dwp_files = ":empty",
    linker_files = ":files",
    objcopy_files = ":empty",
    strip_files = ":empty",
    supports_param_files = True,
    toolchain_config = ":cc-compiler-local-config",
)

# For --crosstool_top.
cc_toolchain_suite(
    name = "toolchain",
    toolchains = {
        cpu + compiler: ":cc-compiler-local"
        for cpu in [
            "aarch64",
            "arm",
            "k8",
            "piii",
            "ppc",
        ]
        for compiler in [
            "",
            "|compiler",
            "|" + CROSSTOOL.compiler,
        ]
    },
)

# For --extra_toolchains.
[
    toolchain(
        name = "toolchain-linux-" + cpu,
        exec_compatible_with = [
            "@platforms//cpu:" + cpu,
            "@platforms//os:linux",
        ],
        target_compatible_with = [
            "@platforms//cpu:" + cpu,
            "@platforms//os:linux",
        ],
        toolchain = ":cc-compiler-local",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
    for cpu in [
        "aarch64",
        "x86_64",
    ]
]
