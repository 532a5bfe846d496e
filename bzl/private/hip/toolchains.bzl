"""Finds the two toolchains of a HIP rule."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/messages.bzl", "refuse")
load(":private/names.bzl", "in_hub")

_HIP_TOOLCHAIN = Label(":toolchain_type")
_CC_TOOLCHAIN = Label("@bazel_tools//tools/cpp:toolchain_type")

CC_TOOLCHAINS = [config_common.toolchain_type(_CC_TOOLCHAIN, mandatory = False)]
TOOLCHAINS = [config_common.toolchain_type(_HIP_TOOLCHAIN, mandatory = False)] + CC_TOOLCHAINS

CC_TOOLCHAIN_ATTRS = {
    "_cc_toolchain": attr.label(default = cc.unresolved_toolchain),
    # The actions use both toolchains, so they need one execution platform.
    "_use_auto_exec_groups": attr.bool(default = False),
}

TOOLCHAIN_ATTRS = CC_TOOLCHAIN_ATTRS | {"_hip_toolchain": attr.label(default = in_hub("compiler"))}

# gcc cannot parse a header with kernels, and HIP sources use no C++ modules.
_UNSUPPORTED_FEATURES = ["header_modules", "parse_headers", "use_header_modules"]

def find_hip_toolchain(ctx):
    """Returns the registered HIP toolchain, or else that of the chosen toolkit."""
    return ctx.toolchains[_HIP_TOOLCHAIN] or ctx.attr._hip_toolchain[platform_common.ToolchainInfo]

def is_registered(ctx):
    """Returns whether the HIP toolchain is a registered one."""
    return ctx.toolchains[_HIP_TOOLCHAIN] != None

def find_cc_toolchain(ctx):
    """Returns the C++ toolchain.

    Args:
      ctx: the rule's context.

    Returns:
      The arguments actions, cc_toolchain and feature_configuration of cc_common's functions.
    """
    toolchain = ctx.toolchains[_CC_TOOLCHAIN]
    if hasattr(toolchain, "cc_provider_in_toolchain"):
        toolchain = toolchain.cc
    elif ctx.attr._cc_toolchain:  # Bazel 6 resolves C++ toolchains only on request
        toolchain = ctx.attr._cc_toolchain[cc.common.CcToolchainInfo]
    if not toolchain:
        refuse("HIP's host code is compiled as the C++ toolchain would compile it, and none is registered for this platform", "install g++, or register a C++ toolchain")
    features = cc.common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features + _UNSUPPORTED_FEATURES,
    )
    return {"actions": ctx.actions, "cc_toolchain": toolchain, "feature_configuration": features}

def has_feature(cc_arguments, name):
    """Returns whether a feature of the C++ toolchain is on."""
    return cc.common.is_enabled(feature_configuration = cc_arguments["feature_configuration"], feature_name = name)
