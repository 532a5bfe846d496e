"""Binds the configuration of the C++ toolchain to this toolkit, and to this Bazel's C++ API."""

load("@BZL//:private/toolkit/crosstool_config.bzl", "crosstool_config")  # buildifier: disable=canonical-repository
load("//rocm:cc.bzl", "cc")
load("//rocm:config.bzl", "CROSSTOOL")

def _toolchain_config_impl(ctx):
    return crosstool_config(ctx, cc.common, CROSSTOOL)

toolchain_config = rule(implementation = _toolchain_config_impl, attrs = {"rpaths": attr.string_list()})
