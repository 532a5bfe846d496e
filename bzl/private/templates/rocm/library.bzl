"""The target of one of ROCm's components."""

load("@rules_cc//cc:defs.bzl", "cc_import", "cc_library")
load(":config.bzl", "ROCM")

def _missing(name, reason):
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
        deps = [":rocm_headers"],
    )

def _imported(name, file):
    cc_import(
        name = name,
        interface_library = file if file.endswith(".so") else None,
        static_library = file if file.endswith(".a") else None,
        system_provided = file.endswith(".so"),  # loaded from rocm_dist, where its kernels are beside it
        visibility = ["//visibility:private"],
    )
    return ":" + name

def component_library(name, library):
    """Declares the target of a component.

    Args:
      name: the component.
      library: its entry in LIBRARIES.
    """
    kernels = native.glob([directory + "/**" for directory in library.data_dirs], exclude = ROCM.unwanted_kernels, allow_empty = True) if library.data_dirs else []
    native.filegroup(name = name + "_runfiles", srcs = library.data + kernels, visibility = ["//visibility:private"])
    if library.missing:
        _missing(name, library.missing)
        return
    cc_library(
        name = name,
        data = [name + "_runfiles"],
        includes = library.includes,
        linkopts = library.linkopts,
        deps = [":rocm_headers"] + library.deps + ([_imported(name + "_import", library.imported)] if library.imported else []),
    )
