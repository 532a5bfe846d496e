"""Chooses the precompiled headers of a library.

There is one for each GPU target, and one for the host. A compile checks the one that it is offered, and reads the
headers as text if it does not fit.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/core.bzl", "HOST")
load(":private/actions/source.bzl", "precompile")
load(":private/hip/compilation.bzl", "choose_targets", "new_compilation")
load(":private/hip/find_toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_cc_toolchain", "find_hip_toolchain")
load(":private/hip/providers.bzl", "HostToolchainInfo", "PrecompiledHeadersInfo")
load(":private/names.bzl", "hub_label")

visibility("private")

# Precompiling costs about as much as reading the headers three times.
_MIN_SOURCES_TO_PRECOMPILE = 4

def precompiled_headers(ctx, compilation, source_count):
    """Chooses between the shared precompiled headers and the library's own, and declares the actions for the latter.

    Args:
      ctx: the rule context.
      compilation: the result of new_compilation.
      source_count: the number of the library's HIP sources.

    Returns:
      A dict from GPU targets, and HOST, to results of precompile.
    """
    features = compilation.speed_features
    if not features.precompile or not features.staged_compile or not compilation.supports_split_compile:
        return {}
    if compilation.rdc or compilation.module_flags:  # No precompiled header would fit.
        return {}
    shared = ctx.attr._hip_precompiled[PrecompiledHeadersInfo]
    has_own_options = (
        compilation.copts != compilation.toolchain.copts or
        compilation.defines.to_list() != shared.defines or
        compilation.translation != shared.translation
    )
    pch_by_target = {}
    for target in compilation.targets + [HOST]:
        pch = shared.headers.get(target)
        side_copts = compilation.host_copts if target == HOST else compilation.device_copts + compilation.target_copts.get(target, [])
        if source_count >= _MIN_SOURCES_TO_PRECOMPILE and compilation.precompiled_header and not compilation.cuda:
            pch = precompile(compilation, target)
        elif source_count >= _MIN_SOURCES_TO_PRECOMPILE and (has_own_options or side_copts or not pch):
            pch = precompile(compilation, target, shared = pch)
        if pch:
            pch_by_target[target] = pch
    return pch_by_target

def _shared_precompiled_headers_impl(ctx):
    toolchain = find_hip_toolchain(ctx)
    compilation = new_compilation(
        ctx,
        ctx.label.name,
        toolchain,
        find_cc_toolchain(ctx),
        chosen = choose_targets(ctx, toolchain),
        # Merging drops the runtime's local_defines, which no library gets. On Bazel 6 every cc_library has one.
        context = cc.common.merge_compilation_contexts(compilation_contexts = [toolchain.runtime[cc.info].compilation_context]),
        project_headers = ctx.attr._hip_host[HostToolchainInfo].runtime_headers,
    )
    targets = depset(compilation.targets + toolchain.gpu_targets.spellings.get("all", []) + [HOST]).to_list()
    return [PrecompiledHeadersInfo(
        defines = compilation.defines.to_list(),
        headers = {target: precompile(compilation, target, is_shared = True) for target in targets if compilation.speed_features.precompile},
        translation = compilation.translation,
    )]

shared_precompiled_headers = rule(
    implementation = _shared_precompiled_headers_impl,
    doc = "The precompiled headers for all libraries that have no options of their own. Only those that some compile needs are built.",
    attrs = TOOLCHAIN_ATTRS | {"_hip_host": attr.label(default = hub_label("host_toolchain"), providers = [HostToolchainInfo])},
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
