"""The configuration of the C++ toolchain."""

load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "tool_path")
load("//rocm:cc.bzl", "cc")
load("//rocm:config.bzl", "CROSSTOOL")
load(":features.bzl", "toolchain_features")

DRIVER = "clang/bin/crosstool_wrapper_driver_is_not_gcc"

_BINUTILS = ["ar", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]

def _toolchain_config_impl(ctx):
    cpu = CROSSTOOL.triple.partition("-")[0]
    return cc.common.create_cc_toolchain_config_info(
        ctx = ctx,
        abi_libc_version = "local",
        abi_version = "local",
        builtin_sysroot = CROSSTOOL.sysroot or None,
        compiler = CROSSTOOL.compiler,
        cxx_builtin_include_directories = CROSSTOOL.includes,
        features = toolchain_features(ctx.attr.rpaths),
        host_system_name = "local",
        target_cpu = "k8" if cpu == "x86_64" else cpu,
        target_libc = "local",
        target_system_name = CROSSTOOL.triple,
        tool_paths = [tool_path(name = "gcc", path = DRIVER)] + [tool_path(name = name, path = CROSSTOOL.binutils + "/" + name) for name in _BINUTILS],
        toolchain_identifier = "local_rocm",
    )

toolchain_config = rule(implementation = _toolchain_config_impl, attrs = {"rpaths": attr.string_list()})
