"""What the hub and a toolkit's //precompiled package load. It is separate because it loads from the hub, which not every toolkit has."""

load(":private/hub_package.bzl", _hub_package = "hub_package")
load(":private/toolkit/crosstool_precompiled.bzl", _crosstool_precompiled_headers = "crosstool_precompiled_headers")

# This is no API. It is public only because load visibility cannot name another repository.
visibility("public")

hub_package = _hub_package
crosstool_precompiled_headers = _crosstool_precompiled_headers
