"""What the generated //rocm and //hip packages load. Any toolkit can load it, even with ROCm off and without a hub."""

load(":private/toolkit/group_package.bzl", _group_package = "group_package")
load(":private/toolkit/hip_package.bzl", _hip_package = "hip_package")
load(":private/toolkit/link_options.bzl", _link_options_rule = "link_options_rule")
load(":private/toolkit/rocm_package.bzl", _rocm_package = "rocm_package")
load(":private/toolkit/runfiles.bzl", _INVALID_LABEL_PATTERNS = "INVALID_LABEL_PATTERNS")

# This is no API. It is public only because load visibility cannot name another repository.
visibility("public")

group_package = _group_package
hip_package = _hip_package
link_options_rule = _link_options_rule
rocm_package = _rocm_package
INVALID_LABEL_PATTERNS = _INVALID_LABEL_PATTERNS
