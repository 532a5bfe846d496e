"""The target of one of ROCm's components."""

load("@rules_cc//cc:defs.bzl", "cc_import", "cc_library")
load(":private/names.bzl", "TOOLKIT_TAG")
load(":private/toolkit/link_options.bzl", "declare_link_options")
load(":private/toolkit/runfiles.bzl", "library_runfiles")

def _missing(name, reason, headers):
    # An action fails, and not the analysis, so that all that does not need the library still builds.
    # The header stops a compile with the reason, and the source stops a link.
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

def _imported(name, file):
    cc_import(
        name = name,
        interface_library = file if file.endswith(".so") else None,
        static_library = file if file.endswith(".a") else None,
        system_provided = file.endswith(".so"),  # loaded from rocm_dist, where its kernels are beside it
        tags = ["LINKABLE_MORE_THAN_ONCE"],
        visibility = ["//visibility:private"],
    )
    return ":" + name

def component_library(name, library, unwanted_kernels, link_options, headers, runfiles_visibility = ["//visibility:private"]):
    """Declares the target of a component.

    Args:
      name: the component.
      library: its entry in LIBRARIES.
      unwanted_kernels: patterns for the kernel files that stay out of the runfiles.
      link_options: the rule of that name.
      headers: the library of this repository's headers.
      runfiles_visibility: that of the filegroup NAME_runfiles.
    """
    library_runfiles(name + "_runfiles", library, unwanted_kernels, runfiles_visibility)
    if library.missing:
        _missing(name, library.missing, headers)
        return
    declare_link_options(link_options, name + "_linkopts", library.linkopts, library.link_inputs)
    cc_library(
        name = name,
        data = [name + "_runfiles"],
        defines = library.defines,
        includes = library.includes,
        tags = [TOOLKIT_TAG],
        textual_hdrs = [":headers"],  # for layering_check, since a user's target depends on this one and not on :rocm_headers
        deps = [name + "_linkopts", headers] + library.deps + ([_imported(name + "_import", library.imported)] if library.imported else []),
    )
