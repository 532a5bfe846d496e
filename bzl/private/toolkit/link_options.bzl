"""A rule for link options that also reach a cc_shared_library.

cc_shared_library drops a linker input that has no library, and a cc_library without sources puts its
linkopts into such an input. This rule attaches the options to an empty archive instead.
"""

visibility("private")

def link_options_rule(cc):
    """Defines the rule. A toolkit's repository calls this, since only a generated file can load the C++ API on every Bazel.

    Args:
      cc: this Bazel's C++ API, from the toolkit's cc.bzl.

    Returns:
      A rule. Its linkopts are expanded as cc_library's are, and its inputs are the files that they name.
    """

    def implementation(ctx):
        flags = [word for text in ctx.attr.linkopts for word in ctx.tokenize(ctx.expand_make_variables("linkopts", text, {}))]
        if not flags:
            return [cc.info()]
        library = cc.common.create_library_to_link(actions = ctx.actions, pic_static_library = ctx.file.archive, static_library = ctx.file.archive)
        linker_input = cc.common.create_linker_input(
            owner = ctx.label,
            libraries = depset([library]),
            user_link_flags = flags,
            additional_inputs = depset(ctx.files.inputs),
        )
        return [cc.info(linking_context = cc.common.create_linking_context(linker_inputs = depset([linker_input])))]

    return rule(
        implementation = implementation,
        attrs = {"archive": attr.label(allow_single_file = True), "inputs": attr.label_list(allow_files = True), "linkopts": attr.string_list()},
        provides = [cc.info],
    )

def declare_link_options(link_options, name, linkopts, inputs = []):
    """Declares a private target of that rule in a toolkit's //rocm package."""
    link_options(
        name = name,
        archive = "empty.a",
        inputs = inputs,
        linkopts = linkopts,
        tags = ["LINKABLE_MORE_THAN_ONCE"],
        visibility = ["//visibility:private"],
    )
