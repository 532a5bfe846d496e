"""The repository rule of the hub, which knows the toolkits' names and whether ROCm is on, and nothing of a machine."""

load(":private/context.bzl", "CC_TEMPLATE", "is_on", "template_substitutions", "watched")
load(":private/names.bzl", "DEFAULT_REPOSITORY", "DEFAULT_TOOLKIT", "toolkit_repository")
load(":private/tool.bzl", "TOOL")

def _hub_impl(ctx):
    sources = {name: watched(ctx, Label(":private/templates/" + source)) for name, source in {"BUILD": "hub/hub.BUILD", "cc.bzl": CC_TEMPLATE}.items()}
    toolkits = {DEFAULT_TOOLKIT: DEFAULT_REPOSITORY if ctx.attr.remote or is_on(ctx) else ""}
    toolkits |= {name: toolkit_repository(name) if ctx.os.name == "linux" else "" for name in ctx.attr.toolkits}
    values = {"[\"LIBRARY\"]": repr(ctx.attr.libraries), "{\"TOOLKIT\": \"REPOSITORY\"}": repr(toolkits)}
    values["\"BINARY\""] = repr("@{}_tool//:{}".format(DEFAULT_REPOSITORY, TOOL))
    for name, source in sources.items():
        ctx.template(name, source, template_substitutions() | values, executable = False)

hub_repository = repository_rule(
    implementation = _hub_impl,
    attrs = {
        "enabled": attr.bool(doc = "The attribute of the default toolkit."),
        "libraries": attr.string_list(doc = "The names of the libraries that the workspace adds."),
        "remote": attr.bool(doc = "Whether the default toolkit is a remote executor's, which is always on."),
        "toolkits": attr.string_list(doc = "The names of the other toolkits."),
    },
    environ = ["TF_NEED_ROCM", "TF_ROCM_CONFIG_REPO"],
)
