"""Chooses the precompiled headers of a library.

There are two layers, for each GPU target and for the host. The first holds what every HIP source
reads: clang's wrappers and hip_runtime.h. The second extends it by the library's precompiled_header.
These are only offers. The driver compiles without one that could change the meaning of a source.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/actions.bzl", "HOST", "precompile")
load(":private/hip/compilation.bzl", "new_compilation")
load(":private/hip/providers.bzl", "HostToolchainInfo", "PrecompiledHeadersInfo")
load(":private/hip/toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_cc_toolchain", "find_hip_toolchain")
load(":private/names.bzl", "in_hub")

# Making a precompiled header costs more than one plain pass, and saves less than one for each source.
_FEWEST_SOURCES = 3

def _sort_options(options):
    """Returns whether some options set macros, and whether any does more than that, or than to add a directory or choose warnings."""
    has_macros, has_others = False, False
    for i, option in enumerate(options):
        is_value = i > 0 and options[i - 1] in ["-D", "-U", "-I", "-iquote", "-isystem"]
        has_macros = has_macros or option.startswith(("-D", "-U"))
        has_others = has_others or not is_value and ("," in option and option.startswith("-W") or not option.startswith(("-D", "-U", "-I", "-W", "-iquote", "-isystem")))
    return has_macros, has_others

def precompiled_headers(ctx, compilation, source_count):
    """Declares the actions that a library needs beside the shared ones.

    Args:
      ctx: the rule's context.
      compilation: what the actions need.
      source_count: how many HIP sources the library has.

    Returns:
      A dict from GPU targets, and HOST, to the results of precompile. It lacks those for which none pays.
    """
    if not compilation.shortcuts.precompile or not compilation.supports_split_compile or not source_count:
        return {}
    shared = ctx.attr._hip_precompiled[PrecompiledHeadersInfo]
    has_defines = compilation.defines.to_list() != shared.defines
    chosen = {}
    for target in compilation.targets + [HOST]:
        own_options = compilation.copts[len(compilation.toolchain.copts):] + (compilation.host_copts if target == HOST else compilation.device_copts)
        has_macros, has_others = _sort_options(own_options)
        header = None if has_others or compilation.flags or compilation.host_options != shared.host_options else shared.headers.get(target)
        if compilation.header or (not header or has_macros or has_defines) and source_count >= _FEWEST_SOURCES:
            header = precompile(compilation, target, header)
        if compilation.header:
            header = precompile(compilation, target, header, with_header = True)
        if header:
            chosen[target] = header
    return chosen

def _shared_precompiled_headers_impl(ctx):
    toolchain = find_hip_toolchain(ctx)
    context = toolchain.runtime[cc.info].compilation_context
    compilation = new_compilation(ctx, ctx.label.name, toolchain, find_cc_toolchain(ctx), context, ctx.attr._hip_host[HostToolchainInfo].runtime_headers)
    targets = depset(compilation.targets + toolchain.gpu_targets.spellings.get("all", []) + [HOST]).to_list()
    return [PrecompiledHeadersInfo(
        defines = compilation.defines.to_list(),
        headers = {target: precompile(compilation, target, is_shared = True) for target in targets} if compilation.shortcuts.precompile else {},
        host_options = compilation.host_options,
    )]

shared_precompiled_headers = rule(
    implementation = _shared_precompiled_headers_impl,
    doc = "The first layer for libraries without options of their own. Only those that a compile needs are built.",
    attrs = TOOLCHAIN_ATTRS | {"_hip_host": attr.label(default = in_hub("host_toolchain"), providers = [HostToolchainInfo])},
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
