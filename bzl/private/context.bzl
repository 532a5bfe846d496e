"""What all the repository rules ask of their context."""

load(":private/names.bzl", "DEFAULT_REPOSITORY", "group_suffix", "in_repository", "toolkit_repository")

def variable(ctx, name):
    """Returns a variable, or "". A remote rule's environ attribute supplies those that are not set."""
    return ctx.os.environ.get(name, getattr(ctx.attr, "environ", {}).get(name, "")).strip()

def sibling(ctx, suffix, file):
    """Returns the label of a file in the repository that is named after this one."""
    return in_repository(ctx.name + suffix, ":" + file)

def toolkit_name(ctx):
    """Returns the name of the toolkit that a rule configures, or "" for the default one."""
    return getattr(ctx.attr, "toolkit", "")

def toolkit_of(ctx, own_suffix = ""):
    """Returns the canonical name of the toolkit's repository that a rule serves.

    Args:
      ctx: the context of a toolkit's rule, of that of a lock's group, or of a rule that is named after either.
      own_suffix: what this rule's name has after that one's.

    Returns:
      The name.
    """
    group = getattr(ctx.attr, "group", "")
    return ctx.name.removesuffix(own_suffix).removesuffix(group_suffix(group) if group else "")

def default_sibling(ctx, suffix, file, own_suffix = ""):
    """Returns the label of a file in a repository that the named toolkits share with the default one.

    Args:
      ctx: the context of a toolkit's rule, or of a rule that is named after it.
      suffix: what that repository's name has after the default toolkit's.
      file: the file.
      own_suffix: what this rule's name has after its toolkit's.

    Returns:
      The label.
    """
    owner = toolkit_of(ctx, own_suffix)
    if toolkit_name(ctx):
        owner = owner.removesuffix(toolkit_repository(toolkit_name(ctx))) + DEFAULT_REPOSITORY
    return in_repository(owner + suffix, ":" + file)

def watched(ctx, label):
    """Returns the path of a file, and has a change of it run the rule again.

    Args:
      ctx: a repository context.
      label: the file.

    Returns:
      Its path.
    """
    path = ctx.path(label)  # up to Bazel 7 this watches it
    if hasattr(ctx, "watch"):
        ctx.watch(path)
    return path

def repository_root(ctx, label):
    """Returns the root directory of the repository that holds a file.

    Args:
      ctx: a repository context.
      label: the file.

    Returns:
      Its path.
    """
    path = ctx.path(label)
    for _ in "{}/{}".format(label.package, label.name).strip("/").split("/"):
        path = path.dirname
    return path

def in_workspace(ctx, path):
    """Returns a path that a user gave, which may be relative to the workspace."""
    return ctx.path(path if path.startswith("/") else "{}/{}".format(ctx.workspace_root, path))

def write(ctx, name, text, executable = False):
    """Writes a file with exactly the bytes of a string."""
    ctx.file(name, text, executable = executable, legacy_utf8 = False)

def bazel_since(major, minor = 0):
    """Returns whether Bazel is at least that release, for what no context can be asked."""
    parts = native.bazel_version.split(".")
    return len(parts) < 2 or [int(parts[0]), int(parts[1])] >= [major, minor]  # a build from source has no version

def refuse(message):
    """Stops, with a message that stands apart from Bazel's trace."""
    fail("ROCm cannot be configured.\n\n" + message.rstrip() + "\n\n")

def is_on(ctx):
    """Returns whether the enabled attribute or TF_NEED_ROCM turns ROCm on, where it can be."""
    return (ctx.os.name == "linux" or variable(ctx, "TF_ROCM_CONFIG_REPO") != "") and (ctx.attr.enabled or variable(ctx, "TF_NEED_ROCM") == "1")

def template_substitutions():
    """Returns what lets a template load from this package, whatever its repository and its depth."""
    return {"@BZL//": str(Label(":BUILD.bazel")).rpartition(":")[0]}

# Bazel 9 has the C++ API only in rules_cc, and an old rules_cc has no file to load it from. A load
# cannot be conditional, so a generated repository holds the one of two files that suits this Bazel.
CC_TEMPLATE = "cc_loaded.bzl" if bazel_since(9) else "cc_built_in.bzl"
