"""Chooses the precompiled headers of a library.

Each GPU target, and the host, has up to two layers. The first holds what every HIP source reads: clang's wrappers
and hip_runtime.h. The second adds the library's precompiled_header. The driver checks each one against the
compile at hand, and compiles without it if it could change the result.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/actions.bzl", "HOST", "precompile")
load(":private/hip/compilation.bzl", "new_compilation")
load(":private/hip/find_toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_cc_toolchain", "find_hip_toolchain")
load(":private/hip/providers.bzl", "HostToolchainInfo", "PrecompiledHeadersInfo")
load(":private/names.bzl", "hub_label")

visibility("private")

# Precompiling costs more than compiling one source, and saves less than that for each source.
_MIN_SOURCES_TO_PRECOMPILE = 3

def _classify_options(options):
    """Returns two bools: whether any option sets a macro, and whether any does something other than set a macro, add an include directory or choose warnings."""
    has_macros, has_others = False, False
    for i, option in enumerate(options):
        is_value = i > 0 and options[i - 1] in ["-D", "-U", "-I", "-iquote", "-isystem"]
        has_macros = has_macros or option.startswith(("-D", "-U"))
        has_others = has_others or not is_value and ("," in option and option.startswith("-W") or not option.startswith(("-D", "-U", "-I", "-W", "-iquote", "-isystem")))
    return has_macros, has_others

def precompiled_headers(ctx, compilation, source_count):
    """Chooses between the shared precompiled headers and the library's own, and declares the actions for the latter.

    Args:
      ctx: the rule context.
      compilation: the result of new_compilation.
      source_count: the number of the library's HIP sources.

    Returns:
      A dict from GPU targets, and HOST, to results of precompile. It lacks a target for which precompiling would cost more than it saves.
    """
    if not compilation.speed_features.precompile or not compilation.supports_split_compile or not source_count:
        return {}
    shared = ctx.attr._hip_precompiled[PrecompiledHeadersInfo]
    has_defines = compilation.defines.to_list() != shared.defines
    pch_by_target = {}
    for target in compilation.targets + [HOST]:
        rule_options = compilation.copts[len(compilation.toolchain.copts):] + (compilation.host_copts if target == HOST else compilation.device_copts)
        has_macros, has_others = _classify_options(rule_options)
        pch = None if has_others or compilation.clang_flags or compilation.host_options != shared.host_options else shared.headers.get(target)
        if compilation.precompiled_header or (not pch or has_macros or has_defines) and source_count >= _MIN_SOURCES_TO_PRECOMPILE:
            pch = precompile(compilation, target, pch)
        if compilation.precompiled_header:
            pch = precompile(compilation, target, pch, with_header = True)
        if pch:
            pch_by_target[target] = pch
    return pch_by_target

def _shared_precompiled_headers_impl(ctx):
    toolchain = find_hip_toolchain(ctx)
    context = toolchain.runtime[cc.info].compilation_context
    compilation = new_compilation(ctx, ctx.label.name, toolchain, find_cc_toolchain(ctx), context, ctx.attr._hip_host[HostToolchainInfo].runtime_headers)
    targets = depset(compilation.targets + toolchain.gpu_targets.spellings.get("all", []) + [HOST]).to_list()
    return [PrecompiledHeadersInfo(
        defines = compilation.defines.to_list(),
        headers = {target: precompile(compilation, target, is_shared = True) for target in targets} if compilation.speed_features.precompile else {},
        host_options = compilation.host_options,
    )]

shared_precompiled_headers = rule(
    implementation = _shared_precompiled_headers_impl,
    doc = "The first layer for all libraries that have no options of their own. Only the headers that some compile needs are built.",
    attrs = TOOLCHAIN_ATTRS | {"_hip_host": attr.label(default = hub_label("host_toolchain"), providers = [HostToolchainInfo])},
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
