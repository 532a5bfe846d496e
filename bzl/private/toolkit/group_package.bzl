"""The targets of one group of a lock's libraries. Users reach them through the toolkit's //rocm."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":private/names.bzl", "in_repository")
load(":private/toolkit/component.bzl", "component_library")
load(":private/toolkit/runfiles.bzl", "NO_LABELS")

# The library of a group's headers.
GROUP_HEADERS = "group_headers"

def group_package(name, toolkit, includes, libraries, unwanted_kernels, link_options):
    """Declares the targets.

    Args:
      name: the filegroup of the headers.
      toolkit: the canonical name of the toolkit's repository.
      includes: more directories to search for headers.
      libraries: the group's LIBRARIES.
      unwanted_kernels: patterns for the kernel files that stay out of the runfiles.
      link_options: the rule of that name.
    """
    native.filegroup(name = name, srcs = native.glob(["rocm/include/**"], exclude = NO_LABELS, allow_empty = True))
    cc_library(name = GROUP_HEADERS, hdrs = [name], features = ["-parse_headers"], includes = [".", "rocm/include"] + includes)
    native.alias(name = "gpu_targets", actual = in_repository(toolkit, "rocm:gpu_targets"))
    for component, library in libraries.items():
        component_library(component, library, unwanted_kernels, link_options, GROUP_HEADERS, runfiles_visibility = None)
