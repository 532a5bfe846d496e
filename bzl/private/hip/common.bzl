"""hip_common, with which a rule of any project compiles HIP. See docs/hip.md."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/aspect.bzl", "hip_aspect")
load(":private/hip/compile.bzl", "compile")
load(":private/hip/link.bzl", "create_library")
load(":private/hip/providers.bzl", "HostToolchainInfo", "PrecompiledHeadersInfo")
load(":private/hip/toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS")
load(":private/names.bzl", "in_hub")

hip_common = struct(
    aspect = hip_aspect,
    attrs = TOOLCHAIN_ATTRS | {
        "_hip_host": attr.label(default = in_hub("host_toolchain"), providers = [HostToolchainInfo]),
        "_hip_precompiled": attr.label(default = in_hub("precompiled_headers"), providers = [PrecompiledHeadersInfo]),
        "_hip_runtime": attr.label(default = in_hub("runtime"), providers = [cc.info]),
    },
    compile = compile,
    create_library = create_library,
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
