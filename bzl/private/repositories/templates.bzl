"""Copies files of private/templates and private/off into a generated repository."""

load(":private/repositories/context.bzl", "bazel_at_least", "watched_path")

visibility("private")

# Bazel 9 has the C++ API only in rules_cc, and an old rules_cc has no file to load it from. A load
# cannot be conditional, so a generated repository gets whichever of two files suits this Bazel.
CC_API_TEMPLATE = "templates/cc_from_rules_cc.bzl" if bazel_at_least(9) else "templates/cc_built_in.bzl"

def resolve_templates(ctx, sources):
    """Watches templates, which may restart the rule, and returns the argument of write_templates.

    Args:
      ctx: the repository context.
      sources: a dict from each file to write to its template, relative to private/.

    Returns:
      A dict from each file to write to the path of its template.
    """
    return {name: watched_path(ctx, Label(":private/" + source)) for name, source in sources.items()}

def write_templates(ctx, templates, substitutions = {}):
    """Writes the files. In a template, "@BZL//" stands for the package of these rules, which may be vendored at any depth.

    Args:
      ctx: the repository context.
      templates: the result of resolve_templates.
      substitutions: a dict of other text to replace.
    """
    package = str(Label(":BUILD.bazel")).rpartition(":")[0]
    for name, template in templates.items():
        ctx.template(name, template, {"@BZL//": package} | substitutions, executable = False)
