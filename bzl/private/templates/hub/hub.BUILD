# The libraries, conditions and toolchain of the toolkit that the flag chooses.

load("@BZL//:private/hub_package.bzl", "hub_package")  # buildifier: disable=canonical-repository

package(default_visibility = ["//visibility:public"])

hub_package(
    name = "hub",
    added = ["LIBRARY"],
    binary = "BINARY",
    repositories = {"TOOLKIT": "REPOSITORY"},
)
