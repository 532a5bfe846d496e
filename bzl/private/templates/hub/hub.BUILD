# The libraries, conditions and toolchain of the toolkit that the flag selects.

load("@BZL//:private/for_generated_repositories/hub.bzl", "hub_package")  # buildifier: disable=canonical-repository

package(default_visibility = ["//visibility:public"])

hub_package(
    name = "hub",
    added_libraries = ["LIBRARY"],
    binary = "BINARY",
    repositories = {"TOOLKIT": "REPOSITORY"},
)
