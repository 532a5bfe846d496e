"""The repository that looks a named download up in XLA's own list.

It is one of its own, so that only a change of the answer unpacks the toolkit again.
"""

load(":private/context.bzl", "default_sibling", "repository_root", "variable", "watched", "write")
load(":private/run.bzl", "parse_reply", "run_tool", "tool_path")
load(":private/watch.bzl", "BAZEL_WATCHES", "watch_inputs")

_ANSWER = "answer.json"
_SUFFIX = "_named"

def _is_asked(ctx):
    return variable(ctx, "ROCM_DISTRO_VERSION") or variable(ctx, "OS") and variable(ctx, "ROCM_VERSION")

def named_download(ctx, suffix = ""):
    """Returns what the variables ask for by name.

    Args:
      ctx: the context of a toolkit's rule, or of the rule that downloads it.
      suffix: what that rule's name has after the toolkit's.

    Returns:
      The download, as rocm_config describes it, or None; and a warning or "".
    """
    if not _is_asked(ctx):
        return None, ""
    answer = json.decode(ctx.read(watched(ctx, default_sibling(ctx, _SUFFIX, _ANSWER, suffix))))
    return answer["download"], answer["notice"]

def _named_impl(ctx):
    answer = {"download": None, "notice": ""}
    if _is_asked(ctx):  # "bazel sync" fetches every repository, needed or not
        tool = tool_path(ctx, _SUFFIX)

        # A vendored copy is part of the tree that has the list, even where that tree is another's dependency.
        trees = [repository_root(ctx, label) for label in [ctx.attr.xla, Label(":BUILD.bazel")] if label] + [ctx.workspace_root]
        reply = parse_reply(tool, run_tool(ctx, tool, ["look-up"] + [str(tree) for tree in trees]))
        watch_inputs(ctx, reply["watch"])
        answer = {key: reply[key] for key in answer}
    write(ctx, _ANSWER, json.encode(answer))
    write(ctx, "BUILD.bazel", "")

named_repository = repository_rule(
    implementation = _named_impl,
    attrs = {"xla": attr.label(doc = "The attribute of the default toolkit.")},
    environ = ["OS", "ROCM_DISTRO_VERSION", "ROCM_PATH", "ROCM_VERSION", "TF_ROCM_MULTIPLE_PATHS"],
    local = not BAZEL_WATCHES,
)
