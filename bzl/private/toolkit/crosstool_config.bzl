"""The configuration of the C++ toolchain."""

load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "tool_path")
load(":private/toolkit/crosstool_features.bzl", "toolchain_features")

DRIVER = "clang/bin/crosstool_wrapper_driver_is_not_gcc"

_BINUTILS = ["ar", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]

def crosstool_config(ctx, cc_api, crosstool):
    """Returns the CcToolchainConfigInfo.

    Args:
      ctx: the context of a rule with the attribute rpaths.
      cc_api: cc_common.
      crosstool: the toolkit's CROSSTOOL.

    Returns:
      The provider.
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
