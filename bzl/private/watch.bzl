"""Has Bazel configure again when the machine changes."""

load(":private/context.bzl", "bazel_since", "in_workspace", "sibling", "variable", "watched", "write")
load(":private/inputs.bzl", "LISTED_DIRS", "USUAL_ROOTS", "VERSION_FILES")

BAZEL_WATCHES = bazel_since(7, 1)

# An older Bazel cannot be told of a variable once the rule runs, so it is told of every node's.
UNWATCHED_VARIABLES = [] if BAZEL_WATCHES else ["HSA_OVERRIDE_GFX_VERSION_{}".format(node) for node in range(128)]

_LISTINGS = "listings.txt"
_SYSTEM_LISTING = "system.txt"
_SYSTEM_INCLUDE_DIRS = ["/usr/include", "/usr/local/include"]

def system_listing(ctx):
    """Returns text that changes when headers are installed, which the fingerprint of the old ones cannot tell."""
    return ctx.read(watched(ctx, sibling(ctx, "_roots", _SYSTEM_LISTING)))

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

def watch_roots(ctx):
    """Watches the likely roots. A new label may start the rule again, so this comes before rocm_config runs.

    Args:
      ctx: the context of the configuring rule.
    """
    if BAZEL_WATCHES:
        watched(ctx, sibling(ctx, "_roots", _LISTINGS))
        return
    for i, root in enumerate(_roots(ctx)):
        for file in VERSION_FILES:
            if ctx.path("{}/{}".format(root, file)).exists:
                ctx.path(sibling(ctx, "_roots", "{}/{}".format(i, file)))

def _names(ctx, directory):
    path = ctx.path(directory)
    if BAZEL_WATCHES:
        ctx.watch(path)
        return sorted([entry.basename for entry in path.readdir(watch = "yes")]) if path.is_dir else []
    return sorted([entry.basename for entry in path.readdir()]) if path.exists else []

def _roots(ctx):
    named = [ctx.attr.rocm_path or variable(ctx, "ROCM_PATH")] + variable(ctx, "TF_ROCM_MULTIPLE_PATHS").split(":")
    if not any(named):
        named = USUAL_ROOTS + [variable(ctx, "CONDA_PREFIX")] + ["/opt/" + name for name in _names(ctx, "/opt") if name.startswith("rocm-")]
    return [in_workspace(ctx, root) for root in named if root]

def _roots_impl(ctx):
    listings = {}
    for i, root in enumerate(_roots(ctx)):
        if BAZEL_WATCHES:
            listings |= {directory: _names(ctx, directory) for directory in ["{}/{}".format(root, name) for name in LISTED_DIRS]}
        else:
            ctx.symlink(root, str(i))
    write(ctx, _LISTINGS, json.encode(listings))
    write(ctx, _SYSTEM_LISTING, str(hash(repr([_names(ctx, directory) for directory in _SYSTEM_INCLUDE_DIRS]))))
    write(ctx, "BUILD.bazel", "")

# What the configuring rule cannot watch itself.
#
# From Bazel 7.1 that is the names in directories: a rule that watches them fails once a directory is
# gone, unless it is local. Before, it is any file without a label, which a link here gives it.
roots_repository = repository_rule(
    implementation = _roots_impl,
    attrs = {"rocm_path": attr.string()},
    environ = ["CONDA_PREFIX", "ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS"],
    local = True,
)
