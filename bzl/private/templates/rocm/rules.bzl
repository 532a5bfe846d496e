"""Defines the rules that this package needs, with this Bazel's C++ API."""

load("@BZL//:private/for_generated_repositories/toolkit.bzl", "link_options_rule")  # buildifier: disable=canonical-repository
load(":cc.bzl", "cc")

visibility("private")

link_options = link_options_rule(cc)
