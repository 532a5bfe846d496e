"""Lets the repositories that serve one toolkit find each other.

Each is named after the toolkit's repository, NAME:

    NAME_tool              the rocm_config binary, which all toolkits share with the default one
    NAME_roots             listings of the likely installs, for watching
    NAME_downloads         the lists of what to download
    NAME_distro            a download, unpacked
    NAME_lib_GROUP         the targets of one group of the lock
    NAME_lib_GROUP_distro  that group's packages, unpacked

A rule derives a sibling's canonical name from its own, which works in WORKSPACE and in any module
extension. For that, a rule with a suffix states it in its _name_suffix attribute.
"""

load(":private/names.bzl", "DEFAULT_REPOSITORY", "canonical_label", "group_suffix", "toolkit_repository")

visibility("private")

BINARY_SUFFIX = "_tool"
DISTRO_SUFFIX = "_distro"
DOWNLOADS_SUFFIX = "_downloads"
ROOTS_SUFFIX = "_roots"

TOOLKIT_NAME_ATTR = attr.string(doc = "The name of the toolkit that the repository serves, or \"\" for the default toolkit.")

def toolkit_name(ctx):
    """Returns the name of the toolkit that a rule serves, or "" for the default toolkit."""
    return getattr(ctx.attr, "toolkit", "")

def lock_group_name(ctx):
    """Returns the group of a lock that a rule serves, or "" if it serves the toolkit itself."""
    return getattr(ctx.attr, "group", "")

def toolkit_canonical_name(ctx):
    """Returns the canonical name of NAME, the repository of the toolkit that a rule serves."""
    group = lock_group_name(ctx)
    return ctx.name.removesuffix(getattr(ctx.attr, "_name_suffix", "")).removesuffix(group_suffix(group) if group else "")

def sibling_file(ctx, suffix, file):
    """Returns the label of a file in the repository NAME + suffix."""
    return canonical_label(toolkit_canonical_name(ctx) + suffix, ":" + file)

def shared_sibling_file(ctx, suffix, file):
    """Returns the label of a file in a sibling of the default toolkit, which named toolkits share.

    Args:
      ctx: the repository context.
      suffix: the sibling's suffix.
      file: the file's name.

    Returns:
      The label.
    """
    name = toolkit_canonical_name(ctx)
    if toolkit_name(ctx):
        name = name.removesuffix(toolkit_repository(toolkit_name(ctx))) + DEFAULT_REPOSITORY
    return canonical_label(name + suffix, ":" + file)
