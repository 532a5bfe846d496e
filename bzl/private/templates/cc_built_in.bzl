"""The C++ API of Bazel 6 to 8, which is built in. An old rules_cc has no file to load it from."""

# The rules load the hub's copy of this file from their own repository.
visibility("public")

# buildifier: disable=native-cc-common
# buildifier: disable=native-cc-info
cc = struct(common = cc_common, info = CcInfo, legacy_toolchain = "@bazel_tools//tools/cpp:current_cc_toolchain")
