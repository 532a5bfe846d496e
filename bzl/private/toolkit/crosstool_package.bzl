"""The targets of a toolkit's //crosstool package."""

load("@rules_cc//cc:defs.bzl", "cc_toolchain", "cc_toolchain_suite")
load(":private/fingerprint.bzl", "fingerprint")
load(":private/names.bzl", "ACTION", "DRIVER", "SETTINGS")

visibility("private")

def crosstool_package(name, crosstool, toolchain_config):
    """Declares the C++ toolchain that rocm_library needs.

    Args:
      name: the name of the cc_toolchain_suite, for --crosstool_top.
      crosstool: CROSSTOOL of the toolkit's config.bzl.
      toolchain_config: the rule that provides the CcToolchainConfigInfo.
    """
    native.exports_files([ACTION, DRIVER, SETTINGS])
    native.filegroup(name = "empty")
    native.filegroup(name = "crosstool_wrapper_driver_is_not_gcc", srcs = [DRIVER, SETTINGS])
    for subject in ["compiler", "toolkit"]:
        fingerprint(
            name = subject + "_fingerprint",
            action = ACTION,
            files = ["//rocm:toolkit_files"],
            settings = SETTINGS,
            subject = subject,
            visibility = ["//visibility:private"],
        )
    native.filegroup(name = "compiler_files", srcs = [":compiler_fingerprint", "//rocm:toolkit_compiler_files"])
    native.filegroup(
        name = "files",
        srcs = [":compiler_fingerprint", ":crosstool_wrapper_driver_is_not_gcc", ":toolkit_fingerprint", "//rocm:toolkit_files"],
    )
    toolchain_config(
        name = "cc-compiler-local-config",
        rpaths = select({"//rocm:link_only": [], "//conditions:default": crosstool.rpaths}),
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
    cc_toolchain_suite(
        name = name,
        toolchains = {
            cpu + compiler: ":cc-compiler-local"
            for cpu in ["aarch64", "arm", "k8", "piii", "ppc"]
            for compiler in ["", "|compiler", "|" + crosstool.compiler]
        },
    )

    # For --extra_toolchains.
    for cpu in ["aarch64", "x86_64"]:
        constraints = ["@platforms//cpu:" + cpu, "@platforms//os:linux"]
        native.toolchain(
            name = "toolchain-linux-" + cpu,
            exec_compatible_with = constraints,
            target_compatible_with = constraints,
            toolchain = ":cc-compiler-local",
            toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
        )
