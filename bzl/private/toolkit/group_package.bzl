"""The targets of one group of a lock's libraries. Users reach them through the toolkit's //rocm."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":private/names.bzl", "canonical_label")
load(":private/toolkit/component.bzl", "component_library")
load(":private/toolkit/runfiles.bzl", "INVALID_LABEL_PATTERNS")

visibility("private")

# The name of the cc_library of a group's headers.
GROUP_HEADERS = "group_headers"

def group_package(name, toolkit, includes, libraries, unwanted_kernels, link_options):
    """Declares the group's headers and libraries.

    Args:
      name: the name of the filegroup of the headers.
      toolkit: the canonical name of the toolkit's repository.
      includes: further directories to search for headers.
      libraries: LIBRARIES of the group's config.bzl.
      unwanted_kernels: glob patterns for the kernel files that stay out of the runfiles.
      link_options: the rule from link_options_rule.
    """
    native.filegroup(name = name, srcs = native.glob(["rocm/include/**"], exclude = INVALID_LABEL_PATTERNS, allow_empty = True))
    cc_library(name = GROUP_HEADERS, hdrs = [name], features = ["-parse_headers"], includes = [".", "rocm/include"] + includes)
    native.alias(name = "gpu_targets", actual = canonical_label(toolkit, "rocm:gpu_targets"))
    for component, library in libraries.items():
        component_library(component, library, unwanted_kernels, link_options, GROUP_HEADERS, runfiles_visibility = None)
