"""The C++ API of a Bazel that leaves it to rules_cc."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

cc = struct(common = cc_common, info = CcInfo, unresolved_toolchain = None)
