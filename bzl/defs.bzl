"""The rules that build HIP. Loading them runs no program and reads no install.

```starlark
load("@rules_rocm//bzl:defs.bzl", "hip_binary", "hip_library", "hip_test")
```

With ROCm off, their targets are incompatible: `bazel build //...` skips them, and `bazel query` works.
"""

load(":private/hip/common.bzl", _hip_common = "hip_common")
load(":private/hip/import.bzl", _hip_import = "hip_import")
load(":private/hip/library.bzl", _hip_library = "hip_library")
load(":private/hip/macros.bzl", _hip_binary = "hip_binary", _hip_code_object = "hip_code_object", _hip_test = "hip_test")
load(":private/hip/providers.bzl", _HipInfo = "HipInfo")
load(":private/hip/relocatable.bzl", _rocm_relocatable = "rocm_relocatable")

hip_library = _hip_library
hip_binary = _hip_binary
hip_test = _hip_test
hip_code_object = _hip_code_object
hip_import = _hip_import
rocm_relocatable = _rocm_relocatable
hip_common = _hip_common
HipInfo = _HipInfo
