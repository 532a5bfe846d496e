"""`hip_common` lets a rule of your own compile HIP. `examples/own_rule` shows it in use.

| Field | Use |
|---|---|
| `attrs` | Add these private attributes to the rule's `attrs` |
| `fragments`, `toolchains` | Pass them to `rule` |
| `aspect` | Put it on the attribute that holds the dependencies |
| `compile`, `create_library` | Call them in the rule's implementation |
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/aspect.bzl", "hip_aspect")
load(":private/hip/compile.bzl", "compile")
load(":private/hip/create_library.bzl", "create_library")
load(":private/hip/find_toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS")
load(":private/hip/providers.bzl", "HostToolchainInfo", "PrecompiledHeadersInfo")
load(":private/names.bzl", "hub_label")

visibility("private")

hip_common = struct(
    aspect = hip_aspect,
    attrs = TOOLCHAIN_ATTRS | {
        "_hip_cuda": attr.label(default = hub_label("cuda/cuda_runtime"), aspects = [hip_aspect], providers = [cc.info]),
        "_hip_host": attr.label(default = hub_label("host_toolchain"), providers = [HostToolchainInfo]),
        "_hip_precompiled": attr.label(default = hub_label("precompiled_headers"), providers = [PrecompiledHeadersInfo]),
        "_hip_runtime": attr.label(default = hub_label("runtime"), providers = [cc.info]),
    },
    compile = compile,
    create_library = create_library,
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
