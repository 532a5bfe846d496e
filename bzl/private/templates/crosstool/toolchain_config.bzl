"""Defines the rule that configures the C++ toolchain, with this toolkit's settings and this Bazel's C++ API."""

load("@BZL//:private/for_generated_repositories/crosstool.bzl", "crosstool_config")  # buildifier: disable=canonical-repository
load("//rocm:cc.bzl", "cc")
load("//rocm:config.bzl", "CROSSTOOL")

visibility("private")

def _toolchain_config_impl(ctx):
    return crosstool_config(ctx, cc.common, CROSSTOOL)

toolchain_config = rule(implementation = _toolchain_config_impl, attrs = {"rpaths": attr.string_list()})
