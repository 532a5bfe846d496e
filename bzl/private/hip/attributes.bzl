"""Reads attributes as cc_library does."""

load(":private/messages.bzl", "refuse_target")

def expand(ctx, attribute, located = []):
    """Returns the words of an attribute, with variables and locations expanded.

    Args:
      ctx: the rule's context.
      attribute: its name.
      located: the targets that $(location) may name, beside those of srcs and deps.

    Returns:
      A list of words.
    """
    targets = {target.label: target for target in located}.values()
    texts = [ctx.expand_location(text, targets) if "$(" in text else text for text in getattr(ctx.attr, attribute)]
    return [word for text in texts for word in ctx.tokenize(ctx.expand_make_variables(attribute, text, {}))]

def include_dirs(ctx, includes):
    """Returns the directories that an includes attribute names, among the sources and among the outputs.

    Args:
      ctx: the rule's context.
      includes: paths relative to the package.

    Returns:
      Paths in the execution root.
    """
    dirs = []
    for include in includes:
        parts = [part for part in (ctx.label.workspace_root + "/" + ctx.label.package).split("/") if part]
        for part in include.split("/"):
            if include.startswith("/") or part == ".." and not parts:
                refuse_target(ctx, "includes: {} is outside the workspace".format(repr(include)), "make that directory a cc_library, as with new_local_repository, and add it to deps")
            elif part == "..":
                parts.pop()
            elif part not in ["", "."]:
                parts.append(part)
        dirs += ["/".join(parts) or ".", "/".join([ctx.bin_dir.path] + parts)]
    return dirs

HIP_SOURCES = [".hip", ".cu", ".cc", ".cpp", ".cxx", ".c++", ".C"]
C_SOURCES = [".c", ".s", ".S", ".asm"]
HEADERS = [".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tlh", ".tli", ".H"]
LINKER_SCRIPTS = [".ld", ".lds", ".ldscript"]
_LIBRARIES = [".a", ".lo", ".o", ".so"]

def is_cc_header(file):
    """Returns whether every Bazel takes a file for a private header. It crashes on any other, such as a .cuh."""
    return file.is_directory or file.extension in ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp"]

def sort_sources(ctx, files):
    """Sorts the files of srcs by what is done with them.

    Args:
      ctx: the rule's context.
      files: the files. A directory may hold HIP sources and headers.

    Returns:
      A struct of the lists hip, c and headers.
    """
    kinds = struct(hip = [], c = [], headers = [])
    for file in files:
        extension = "." + file.extension
        if file.is_directory:
            kinds.headers.append(file)
            if extension not in HEADERS:
                kinds.hip.append(file)
        elif extension in HIP_SOURCES:
            kinds.hip.append(file)
        elif extension in C_SOURCES:
            kinds.c.append(file)
        elif extension in _LIBRARIES:
            refuse_target(ctx, "it has {} in srcs, which is no source".format(file.short_path), "put it in a cc_import, and that in deps")
        else:
            kinds.headers.append(file)
    return kinds
