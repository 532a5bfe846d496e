"""What the generated //crosstool package loads. It is separate because it needs rules_cc's toolchain rules."""

load(":private/toolkit/crosstool_config.bzl", _crosstool_config = "crosstool_config")
load(":private/toolkit/crosstool_package.bzl", _crosstool_package = "crosstool_package")

# This is no API. It is public only because load visibility cannot name another repository.
visibility("public")

crosstool_config = _crosstool_config
crosstool_package = _crosstool_package
