"""The targets of one ROCm library."""

load("@rules_cc//cc:defs.bzl", "cc_import", "cc_library")
load(":private/names.bzl", "TOOLKIT_TAG", "hub_label")
load(":private/tables.bzl", "RELOCATABLE_LIBRARIES")
load(":private/toolkit/link_options.bzl", "declare_link_options")
load(":private/toolkit/runfiles.bzl", "library_runfiles")

visibility("private")

def _declare_missing_library(name, reason, headers):
    """Declares a library whose files cannot be built. reason is a file that says what is missing."""

    # An action fails instead of the analysis, so that everything that does not need the library still builds.
    # A compile that depends on the library waits for the header, and a link waits for the source.
    native.genrule(
        name = name + "_is_missing",
        srcs = [reason],
        outs = ["missing/{}.h".format(name), "missing/{}.cc".format(name)],
        cmd = "cat $< >&2; exit 1",
        message = "Looking for",
        tags = ["manual"],
        visibility = ["//visibility:private"],
    )
    cc_library(
        name = name,
        srcs = ["missing/{}.cc".format(name)],
        hdrs = ["missing/{}.h".format(name)],
        linkstatic = True,
        tags = ["manual"],
        deps = [headers],
    )

def _declare_import(name, file):
    cc_import(
        name = name,
        interface_library = file if file.endswith(".so") else None,
        static_library = file if file.endswith(".a") else None,
        system_provided = file.endswith(".so"),  # It must be loaded from rocm_dist, where its kernels lie beside it.
        tags = ["LINKABLE_MORE_THAN_ONCE"],
        visibility = ["//visibility:private"],
    )
    return ":" + name

def component_library(name, library, unwanted_kernels, link_options, headers, runfiles_visibility = ["//visibility:private"]):
    """Declares the cc_library of a ROCm library, and its runfiles.

    Args:
      name: the library's name.
      library: its entry in LIBRARIES of config.bzl.
      unwanted_kernels: glob patterns for the kernel files that stay out of the runfiles.
      link_options: the rule from link_options_rule.
      headers: the label of the cc_library of this repository's headers.
      runfiles_visibility: the visibility of the filegroup NAME_runfiles.
    """
    data = library_runfiles(name, library, unwanted_kernels, runfiles_visibility)
    if name in RELOCATABLE_LIBRARIES:  # The hub imports it. The library here has only the headers.
        native.filegroup(name = name + "_archive", srcs = [library.archive] if library.archive else [])
    if library.missing:
        _declare_missing_library(name, library.missing, headers)
        return
    declare_link_options(link_options, name + "_linkopts", library.linkopts, library.link_inputs)
    linked = [name + "_linkopts"] + ([_declare_import(name + "_import", library.imported)] if library.imported else [])
    if name == "hip":
        data = select({Label(":uses_toolkit_runtime"): data, "//conditions:default": []})
        linked = select({Label(":uses_toolkit_runtime"): linked, "//conditions:default": [hub_label("hub_user_runtime")]})
    cc_library(
        name = name,
        data = data,
        defines = library.defines,
        includes = library.includes,
        tags = [TOOLKIT_TAG],
        textual_hdrs = [":headers"],  # With layering_check, this library must offer the headers directly.
        deps = linked + [headers] + library.deps,
    )
