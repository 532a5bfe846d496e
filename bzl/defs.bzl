"""Rules that build HIP. Loading them runs nothing and reads no install. See docs/hip.md."""

load(":private/hip/common.bzl", _hip_common = "hip_common")
load(":private/hip/library.bzl", _hip_library = "hip_library")
load(":private/hip/programs.bzl", _hip_binary = "hip_binary", _hip_code_object = "hip_code_object", _hip_test = "hip_test")
load(":private/hip/providers.bzl", _HipInfo = "HipInfo")

hip_library = _hip_library
hip_binary = _hip_binary
hip_test = _hip_test
hip_code_object = _hip_code_object
hip_common = _hip_common
HipInfo = _HipInfo
