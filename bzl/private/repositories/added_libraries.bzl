"""The libraries that a workspace adds to rocm_config's table, with rocm.library or rocm_component."""

load(":private/names.bzl", "check_name")

visibility("private")

LIBRARY_TAG_ATTRS = {
    "data": attr.string_list(doc = """Files and directories that the library opens at run time, relative to the install's root. They go into
        the runfiles. The last part of a path may hold `*`. A match that is named after a GPU processor is included only when that processor is a target."""),
    "defines": attr.string_list(doc = "Macros for every target that depends on the library, as `NAME` or `NAME=VALUE`. They are not expanded or split."),
    "deps": attr.string_list(doc = "The names of other ROCm libraries that it links too, such as `hip`."),
    "headers": attr.string_list(doc = "The library's files and directories in the install's `include` directory."),
    "includes": attr.string_list(doc = "Directories to search for headers, relative to the install's `include` directory."),
    "soname": attr.string(doc = """The library's file name without `.so` and a version, such as `libfoo`. `libfoo.a` names a static library.
        Leave it out for a header-only library."""),
}

# An added library becomes a target of //rocm and of the hub, where other targets have these names.
_RESERVED_NAMES = """
    all_files build_defs_bzl build_hermetic compiler core_headers crosstool_check gpu_targets has_gpu headers hermetic_by_rpath hermetic_by_type hip_runtime
    host_toolchain implicit_crosstool_check implicit_headers implicit_hip is_enabled link_only linux_x64 multiple_rocm_paths openmp
    rocm rocm_config rocm_path_type rocm_root rocm_rpath rocminfo rocprofiler-sdk rpath runtime smi toolchain toolchain_data
    use_rocm_hermetic_rpath using_hipcc
""".replace("\n", " ").split(" ")
_RESERVED_PREFIXES = (".", "amdgcnspirv", "gfx", "hub_", "toolkit_")
_RESERVED_SUFFIXES = (".a", ".bzl", "_import", "_is_missing", "_linkopts", "_rpath", "_runfiles", "_special")

def added_library(name, attributes):
    """Checks a library's name and the types of its attributes. rocm_config checks their values.

    Args:
      name: the name of the library's target.
      attributes: a dict with keys of LIBRARY_TAG_ATTRS.

    Returns:
      An element for encode_libraries.
    """
    check_name("library", name)
    if name in _RESERVED_NAMES or name.startswith(_RESERVED_PREFIXES) or name.endswith(_RESERVED_SUFFIXES):
        fail("a library is named {}, which //rocm or the hub needs for another target: choose another name".format(repr(name)))
    for key, value in attributes.items():
        if key not in LIBRARY_TAG_ATTRS:
            fail("the library {} is given {}, which is none of its attributes: {}".format(repr(name), key, ", ".join(LIBRARY_TAG_ATTRS)))
        strings = [value] if key == "soname" else value
        if type(strings) != "list" or [string for string in strings if type(string) != "string"]:
            fail("the library {} is given {} = {}: give a {}".format(repr(name), key, repr(value), "string" if key == "soname" else "list of strings"))
    return struct(library = dict(attributes, name = name))

def encode_libraries(libraries):
    """Encodes libraries as a string, since an attribute cannot hold a list of dicts.

    Args:
      libraries: a list of results of added_library.

    Returns:
      JSON, or "" for an empty list.
    """
    if type(libraries) != "list" or [entry for entry in libraries if not hasattr(entry, "library")]:
        fail("libraries must be a list such as [rocm_component(name = \"foo\", soname = \"libfoo\")]")
    return json.encode([entry.library for entry in libraries]) if libraries else ""

def added_library_names(encoded):
    """Returns the distinct names in the result of encode_libraries, without rocm_headers, whose target always exists."""
    return {library["name"]: None for library in json.decode(encoded or "[]") if library["name"] != "rocm_headers"}.keys()
