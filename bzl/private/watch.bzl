"""Has Bazel configure again when the machine changes."""

load(":private/context.bzl", "bazel_since", "in_workspace", "sibling", "variable", "write")
load(":private/inputs.bzl", "USUAL_ROOTS", "VERSION_FILES")

BAZEL_WATCHES = bazel_since(7, 1)

def watch_inputs(ctx, inputs):
    """Watches all that rocm_config says it read, where Bazel can.

    Args:
      ctx: the context of the configuring rule.
      inputs: the reply's "watch".
    """
    if not BAZEL_WATCHES:
        return
    for name in inputs["variables"]:
        ctx.getenv(name)
    for path in inputs["paths"]:
        ctx.watch(path)
    for path in inputs["listings"]:
        ctx.path(path).readdir(watch = "yes")

def _roots(ctx):
    named = ctx.attr.rocm_path or variable(ctx, "ROCM_PATH")
    return [in_workspace(ctx, root) for root in ([named] if named else USUAL_ROOTS)]

def watch_version_files(ctx):
    """Watches what a Bazel without ctx.watch can: files that have a label.

    Each new label starts the rule again, so this comes before rocm_config runs, and has to guess the root.

    Args:
      ctx: the context of the configuring rule.
    """
    if BAZEL_WATCHES:
        return
    for i, root in enumerate(_roots(ctx)):
        for file in VERSION_FILES:
            if ctx.path("{}/{}".format(root, file)).exists:
                ctx.path(sibling(ctx, "_roots", "{}/{}".format(i, file)))

def _roots_impl(ctx):
    for i, root in enumerate(_roots(ctx)):
        ctx.symlink(root, str(i))
    write(ctx, "BUILD.bazel", "")

# Links to the likely roots, which give the files in them labels.
roots_repository = repository_rule(
    implementation = _roots_impl,
    attrs = {"rocm_path": attr.string()},
    environ = ["ROCM_PATH"],
)
