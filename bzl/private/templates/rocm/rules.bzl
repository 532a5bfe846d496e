"""Binds the rules of this package to this Bazel's C++ API."""

load("@BZL//:private/toolkit/link_options.bzl", "link_options_rule")  # buildifier: disable=canonical-repository
load(":cc.bzl", "cc")

link_options = link_options_rule(cc)
