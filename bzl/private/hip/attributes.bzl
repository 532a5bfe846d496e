"""Expands and classifies attributes as cc_library does."""

load(":private/messages.bzl", "fail_for_target")
load(":private/tables.bzl", "C_EXTENSIONS", "FRAGMENT_EXTENSIONS", "HIP_EXTENSIONS", "STANDALONE_HEADER_EXTENSIONS")

visibility("private")

HEADER_EXTENSIONS = STANDALONE_HEADER_EXTENSIONS + FRAGMENT_EXTENSIONS
LINKER_SCRIPT_EXTENSIONS = [".ld", ".lds", ".ldscript"]
_PREBUILT_EXTENSIONS = [".a", ".lo", ".o", ".so"]

# The attributes whose targets $(location) may name. Bazel adds srcs and deps.
_LOCATION_ATTRS = ["additional_compiler_inputs", "additional_linker_inputs", "data", "hdrs", "implementation_deps", "textual_hdrs"]

def expand_attribute(ctx, attribute, texts = None):
    """Expands the locations and Make variables in a list of strings, and splits it as a shell would.

    Args:
      ctx: the rule context.
      attribute: the attribute's name.
      texts: the strings, if they are only a part of its value.

    Returns:
      A list of strings.
    """
    targets = {target.label: target for name in _LOCATION_ATTRS for target in getattr(ctx.attr, name, [])}.values()
    texts = [ctx.expand_location(text, targets) if "$(" in text else text for text in (getattr(ctx.attr, attribute) if texts == None else texts)]
    return [word for text in texts for word in ctx.tokenize(ctx.expand_make_variables(attribute, text, {}))]

def include_dirs(ctx, includes):
    """Resolves an includes attribute, both in the source tree and in the output tree.

    Args:
      ctx: the rule context.
      includes: paths relative to the package.

    Returns:
      Paths relative to the execution root.
    """
    dirs = []
    for include in includes:
        segments = [segment for segment in (ctx.label.workspace_root + "/" + ctx.label.package).split("/") if segment]
        for segment in include.split("/"):
            if include.startswith("/") or segment == ".." and not segments:
                fail_for_target(
                    ctx,
                    "includes: {} is outside the workspace".format(repr(include)),
                    "make that directory a cc_library, as with new_local_repository, and add it to deps",
                )
            elif segment == "..":
                segments.pop()
            elif segment not in ["", "."]:
                segments.append(segment)
        dirs += ["/".join(segments) or ".", "/".join([ctx.bin_dir.path] + segments)]
    return dirs

def is_cc_header(file):
    """Returns whether every Bazel accepts a file in private_hdrs of cc_common.compile. Some crash on other extensions, such as .cuh."""
    return file.is_directory or file.extension in ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp"]

def classify_sources(ctx, files):
    """Sorts the files of srcs by the compiler that they go to.

    Args:
      ctx: the rule context.
      files: the Files. A directory may hold both HIP sources and headers.

    Returns:
      A struct of the lists `hip`, `c` and `headers`.
    """
    sources = struct(hip = [], c = [], headers = [])
    for file in files:
        extension = "." + file.extension
        if file.is_directory:
            sources.headers.append(file)
            if extension not in HEADER_EXTENSIONS:
                sources.hip.append(file)
        elif extension in HIP_EXTENSIONS:
            sources.hip.append(file)
        elif extension in C_EXTENSIONS:
            sources.c.append(file)
        elif extension in _PREBUILT_EXTENSIONS:
            fail_for_target(ctx, "it has {} in srcs, which is no source".format(file.short_path), "put it in a cc_import, and that in deps")
        else:
            sources.headers.append(file)
    return sources
