"""The repository rule of the hub. It knows only the toolkits' names and whether ROCm is on, so fetching it runs no program."""

load(":private/names.bzl", "DEFAULT_REPOSITORY", "DEFAULT_TOOLKIT", "toolkit_repository")
load(":private/repositories/binary.bzl", "BINARY_FILE")
load(":private/repositories/context.bzl", "bazel_at_least", "is_rocm_enabled")
load(":private/repositories/siblings.bzl", "BINARY_SUFFIX")
load(":private/repositories/templates.bzl", "CC_API_TEMPLATE", "resolve_templates", "write_templates")

visibility("private")

def _hub_impl(ctx):
    templates = resolve_templates(ctx, {"BUILD": "templates/hub/hub.BUILD", "bazel.bzl": "templates/hub/bazel.bzl", "cc.bzl": CC_API_TEMPLATE})
    repositories = {DEFAULT_TOOLKIT: DEFAULT_REPOSITORY if ctx.attr.remote or is_rocm_enabled(ctx) else ""}
    repositories |= {name: toolkit_repository(name) if ctx.os.name == "linux" else "" for name in ctx.attr.toolkits}

    # The placeholders are valid Starlark, so that buildifier can check the template.
    write_templates(ctx, templates, {
        "\"BINARY\"": repr("@{}{}//:{}".format(DEFAULT_REPOSITORY, BINARY_SUFFIX, BINARY_FILE)),
        "FOLLOWS_DIRECTORY_LINKS = False": "FOLLOWS_DIRECTORY_LINKS = {}".format(bazel_at_least(7, 7)),
        "[\"LIBRARY\"]": repr(ctx.attr.libraries),
        "{\"TOOLKIT\": \"REPOSITORY\"}": repr(repositories),
    })

hub_repository = repository_rule(
    implementation = _hub_impl,
    attrs = {
        "enabled": attr.bool(doc = "The enabled attribute of the default toolkit."),
        "libraries": attr.string_list(doc = "The names of the libraries that the workspace adds."),
        "remote": attr.bool(doc = "Whether the default toolkit is a remote executor's, which is always on."),
        "toolkits": attr.string_list(doc = "The names of the other toolkits."),
    },
    environ = ["TF_NEED_ROCM", "TF_ROCM_CONFIG_REPO"],
    local = True,  # Each new server writes it again, because it depends on the version of Bazel.
)
