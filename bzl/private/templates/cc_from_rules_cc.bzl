"""The C++ API of Bazel 9 and later, which is in rules_cc."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

# The rules load the hub's copy of this file from their own repository.
visibility("public")

cc = struct(common = cc_common, info = CcInfo, legacy_toolchain = None)
