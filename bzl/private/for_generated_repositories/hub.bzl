"""What the hub loads. It is separate because it loads from the hub, which not every toolkit has."""

load(":private/hub_package.bzl", _hub_package = "hub_package")

# This is no API. It is public only because load visibility cannot name another repository.
visibility("public")

hub_package = _hub_package
