"""Link options that reach a cc_shared_library.

That rule drops a linker input that has no library, and cc_library puts its linkopts into such a
one unless it compiles something. This rule gives the options an empty archive to travel with.
"""

def link_options_rule(cc):
    """Returns the rule.

    Args:
      cc: this Bazel's C++ API, from a toolkit's cc.bzl.

    Returns:
      A rule with the attribute linkopts, which is read as cc_library's is, and inputs, the files that those name.
    """

    def implementation(ctx):
        flags = [word for text in ctx.attr.linkopts for word in ctx.tokenize(ctx.expand_make_variables("linkopts", text, {}))]
        if not flags:
            return [cc.info()]
        library = cc.common.create_library_to_link(actions = ctx.actions, pic_static_library = ctx.file.archive, static_library = ctx.file.archive)
        linker_input = cc.common.create_linker_input(owner = ctx.label, libraries = depset([library]), user_link_flags = flags, additional_inputs = depset(ctx.files.inputs))
        return [cc.info(linking_context = cc.common.create_linking_context(linker_inputs = depset([linker_input])))]

    return rule(
        implementation = implementation,
        attrs = {"archive": attr.label(allow_single_file = True), "inputs": attr.label_list(allow_files = True), "linkopts": attr.string_list()},
        provides = [cc.info],
    )

def declare_link_options(link_options, name, linkopts, inputs = []):
    """Declares a private target of that rule in a toolkit's //rocm."""
    link_options(name = name, archive = "empty.a", inputs = inputs, linkopts = linkopts, tags = ["LINKABLE_MORE_THAN_ONCE"], visibility = ["//visibility:private"])
