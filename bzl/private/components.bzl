"""The libraries that a workspace adds to rocm_config's table of components."""

load(":private/names.bzl", "NAME_CHARACTERS")

COMPONENT_ATTRS = {
    "data": attr.string_list(doc = "Files and directories that it opens at run time, relative to the install's root. The last name may hold \"*\"."),
    "defines": attr.string_list(doc = "Macros for all that depends on it."),
    "deps": attr.string_list(doc = "The names of the libraries that it brings with it."),
    "headers": attr.string_list(doc = "Its files and directories in the install's include directory."),
    "includes": attr.string_list(doc = "Directories to search for headers, relative to the install's include directory."),
    "soname": attr.string(doc = "Its library, without \".so\" and a version, such as \"libfoo\"."),
}

# The targets of a toolkit's //rocm and of the hub that are no components.
_TAKEN = """
    all_files build_defs_bzl build_hermetic compiler core_headers crosstool_check gpu_targets has_gpu headers hermetic_by_rpath hermetic_by_type hip_runtime
    host_toolchain implicit_crosstool_check implicit_headers implicit_hip is_enabled link_only linux_x64 multiple_rocm_paths openmp
    rocm rocm_config rocm_path_type rocm_root rocm_rpath rocminfo rocprofiler-sdk rpath runtime smi toolchain toolchain_data
    use_rocm_hermetic_rpath using_hipcc
""".replace("\n", " ").split(" ")
_TAKEN_STARTS = (".", "amdgcnspirv", "gfx", "hub_", "toolkit_")
_TAKEN_ENDS = (".a", ".bzl", "_import", "_is_missing", "_linkopts", "_rpath", "_runfiles", "_special")

def component(name, attributes):
    """Checks what Starlark must know to be right of a library. rocm_config checks the rest.

    Args:
      name: the library's target.
      attributes: those of COMPONENT_ATTRS.

    Returns:
      An entry for encode_components.
    """
    if type(name) != "string" or not name or name.strip(NAME_CHARACTERS):
        fail("a library is named {}: use only letters, digits, \"_\", \".\" and \"-\"".format(repr(name)))
    if name in _TAKEN or name.startswith(_TAKEN_STARTS) or name.endswith(_TAKEN_ENDS):
        fail("a library is named {}, which //rocm or the hub needs for another target: choose another name".format(repr(name)))
    for key, value in attributes.items():
        if key not in COMPONENT_ATTRS:
            fail("the library {} is given {}, which is none of its attributes: {}".format(repr(name), key, ", ".join(COMPONENT_ATTRS)))
        strings = [value] if key == "soname" else value
        if type(strings) != "list" or [each for each in strings if type(each) != "string"]:
            fail("the library {} is given {} = {}: give a {}".format(repr(name), key, repr(value), "string" if key == "soname" else "list of strings"))
    return struct(component = dict(attributes, name = name))

def encode_components(libraries):
    """Returns the text in which libraries reach a repository rule.

    Args:
      libraries: a list of entries from component.

    Returns:
      JSON, or "" for none.
    """
    if type(libraries) != "list" or [library for library in libraries if not hasattr(library, "component")]:
        fail("libraries must be a list such as [rocm_component(name = \"foo\", soname = \"libfoo\")]")
    return json.encode([library.component for library in libraries]) if libraries else ""

def component_names(text):
    """Returns the names of the libraries that need a target, from the result of encode_components."""
    return {library["name"]: None for library in json.decode(text or "[]") if library["name"] != "rocm_headers"}.keys()
