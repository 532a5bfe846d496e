"""Finds the HIP toolchain and the C++ toolchain of a rule."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/messages.bzl", "fail_with_fix")
load(":private/names.bzl", "hub_label")

visibility("private")

HIP_TOOLCHAIN_TYPE = Label(":toolchain_type")
_CC_TOOLCHAIN_TYPE = Label("@bazel_tools//tools/cpp:toolchain_type")

TOOLCHAINS = [config_common.toolchain_type(kind, mandatory = False) for kind in [HIP_TOOLCHAIN_TYPE, _CC_TOOLCHAIN_TYPE]]

CC_TOOLCHAIN_ATTRS = {
    "_cc_toolchain": attr.label(default = cc.legacy_toolchain),
    # The actions use both toolchains, so they need one execution platform.
    "_use_auto_exec_groups": attr.bool(default = False),
}

TOOLCHAIN_ATTRS = CC_TOOLCHAIN_ATTRS | {"_hip_toolchain": attr.label(default = hub_label("compiler"))}

# gcc cannot parse a header with kernels, and HIP sources use no C++ modules.
_UNSUPPORTED_FEATURES = ["header_modules", "parse_headers", "use_header_modules"]

def find_hip_toolchain(ctx):
    """Returns the registered HIP toolchain, or else that of the toolkit that the flag selects."""
    return ctx.toolchains[HIP_TOOLCHAIN_TYPE] or ctx.attr._hip_toolchain[platform_common.ToolchainInfo]

def has_registered_hip_toolchain(ctx):
    """Returns whether toolchain resolution found a HIP toolchain."""
    return ctx.toolchains[HIP_TOOLCHAIN_TYPE] != None

def find_cc_toolchain(ctx, more_unsupported_features = []):
    """Finds the C++ toolchain, and configures its features for the rule.

    Args:
      ctx: the rule context.
      more_unsupported_features: features to turn off.

    Returns:
      A dict of the keyword arguments that most of cc_common's functions take: actions, cc_toolchain and feature_configuration.
    """
    toolchain = ctx.toolchains[_CC_TOOLCHAIN_TYPE]
    if hasattr(toolchain, "cc_provider_in_toolchain"):
        toolchain = toolchain.cc
    elif ctx.attr._cc_toolchain:  # Bazel 6 resolves C++ toolchains only with --incompatible_enable_cc_toolchain_resolution.
        toolchain = ctx.attr._cc_toolchain[cc.common.CcToolchainInfo]
    if not toolchain:
        fail_with_fix(
            "HIP's host code is compiled as the C++ toolchain would compile it, and none is registered for this platform",
            "install g++, or register a C++ toolchain",
        )
    features = cc.common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features + _UNSUPPORTED_FEATURES + more_unsupported_features,
    )
    return {"actions": ctx.actions, "cc_toolchain": toolchain, "feature_configuration": features}

def has_feature(cc_kwargs, name):
    """Returns whether a feature of the C++ toolchain is on."""
    return cc.common.is_enabled(feature_configuration = cc_kwargs["feature_configuration"], feature_name = name)
