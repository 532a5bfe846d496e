"""Rules that build HIP. See docs/hip.md."""

load(":private/hip/library.bzl", _hip_library = "hip_library")
load(":private/hip/programs.bzl", _hip_binary = "hip_binary", _hip_test = "hip_test")

hip_library = _hip_library
hip_binary = _hip_binary
hip_test = _hip_test
