"""The C++ API of a Bazel that has it built in. A rules_cc of that time has no file to load it from."""

# buildifier: disable=native-cc-common
# buildifier: disable=native-cc-info
cc = struct(common = cc_common, info = CcInfo, unresolved_toolchain = "@bazel_tools//tools/cpp:current_cc_toolchain")
