"""The configuration of //crosstool's C++ toolchain."""

load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "tool_path")
load(":private/names.bzl", "DRIVER")
load(":private/toolkit/crosstool_features.bzl", "toolchain_features")

visibility("private")

_BINUTILS = ["ar", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]

def crosstool_config(ctx, cc_api, crosstool):
    """Describes the toolchain to Bazel.

    Args:
      ctx: the context of a rule with an rpaths attribute.
      cc_api: this Bazel's cc_common.
      crosstool: CROSSTOOL of the toolkit's config.bzl.

    Returns:
      A CcToolchainConfigInfo.
    """
    cpu = crosstool.triple.partition("-")[0]
    return cc_api.create_cc_toolchain_config_info(
        ctx = ctx,
        abi_libc_version = "local",
        abi_version = "local",
        builtin_sysroot = crosstool.sysroot or None,
        compiler = crosstool.compiler,
        cxx_builtin_include_directories = crosstool.includes,
        features = toolchain_features(crosstool, ctx.attr.rpaths),
        host_system_name = "local",
        target_cpu = "k8" if cpu == "x86_64" else cpu,
        target_libc = "local",
        target_system_name = crosstool.triple,
        tool_paths = [tool_path(name = "gcc", path = DRIVER)] + [tool_path(name = name, path = crosstool.binutils + "/" + name) for name in _BINUTILS],
        toolchain_identifier = "local_rocm",
    )
