"""Makes Bazel configure again when the machine changes.

A toolkit's rule cannot watch everything by itself, so a local repository, NAME_roots, helps:

- From Bazel 7.1 a rule can watch any path. But a rule that watches a directory's entries fails once the
  directory is gone, unless the rule is local. NAME_roots therefore lists the directories into a file,
  and the toolkit's rule watches that file.
- An older Bazel watches only files that have a label. NAME_roots links to each likely install, which
  gives labels to the files that hold its versions.
"""

load(":private/repositories/context.bzl", "bazel_at_least", "getenv", "watched_path", "workspace_path", "write_file")
load(":private/repositories/siblings.bzl", "ROOTS_SUFFIX", "sibling_file")
load(":private/tables.bzl", "LISTED_DIRS", "USUAL_ROOTS", "VERSION_FILES")

visibility("private")

BAZEL_CAN_WATCH = bazel_at_least(7, 1)

# Which of these rocm_config reads depends on the GPUs. An older Bazel has no ctx.getenv, so all are declared in advance.
PER_GPU_VARIABLES = [] if BAZEL_CAN_WATCH else ["HSA_OVERRIDE_GFX_VERSION_{}".format(node) for node in range(128)]

_LISTINGS_FILE = "listings.txt"
_SYSTEM_INCLUDES_FILE = "system.txt"
_SYSTEM_INCLUDE_DIRS = ["/usr/include", "/usr/local/include"]

def read_system_includes_hash(ctx):
    """Returns a hash of the names in the system's include directories. It reveals new headers, which a fingerprint of the old ones cannot."""
    return ctx.read(watched_path(ctx, sibling_file(ctx, ROOTS_SUFFIX, _SYSTEM_INCLUDES_FILE)))

def watch_inputs(ctx, inputs):
    """Watches the environment variables and paths that rocm_config read, if this Bazel can.

    Args:
      ctx: the repository context.
      inputs: the "watch" field of rocm_config's reply.
    """
    if not BAZEL_CAN_WATCH:
        return
    for name in inputs["variables"]:
        ctx.getenv(name)
    for path in inputs["paths"]:
        ctx.watch(path)

def watch_roots(ctx):
    """Watches the likely installs through NAME_roots. This may restart the rule, so call it before rocm_config runs.

    Args:
      ctx: the context of the rule that configures a toolkit.
    """
    if BAZEL_CAN_WATCH:
        watched_path(ctx, sibling_file(ctx, ROOTS_SUFFIX, _LISTINGS_FILE))
        return
    for i, root in enumerate(_likely_roots(ctx)):
        for file in VERSION_FILES:
            if ctx.path("{}/{}".format(root, file)).exists:
                watched_path(ctx, sibling_file(ctx, ROOTS_SUFFIX, "{}/{}".format(i, file)))

def _list_directory(ctx, directory):
    path = ctx.path(directory)
    if BAZEL_CAN_WATCH:
        ctx.watch(path)
        return sorted([entry.basename for entry in path.readdir(watch = "yes")]) if path.is_dir else []
    return sorted([entry.basename for entry in path.readdir()]) if path.exists else []

def _likely_roots(ctx):
    roots = [ctx.attr.rocm_path or getenv(ctx, "ROCM_PATH")] + getenv(ctx, "TF_ROCM_MULTIPLE_PATHS").split(":")
    if not any(roots):
        roots = USUAL_ROOTS + [getenv(ctx, "CONDA_PREFIX")] + ["/opt/" + name for name in _list_directory(ctx, "/opt") if name.startswith("rocm-")]
    return [workspace_path(ctx, root) for root in roots if root]

def _roots_impl(ctx):
    listings = {}
    for i, root in enumerate(_likely_roots(ctx)):
        if BAZEL_CAN_WATCH:
            listings |= {directory: _list_directory(ctx, directory) for directory in ["{}/{}".format(root, name) for name in LISTED_DIRS]}
        else:
            ctx.symlink(root, str(i))
    write_file(ctx, _LISTINGS_FILE, json.encode(listings))
    write_file(ctx, _SYSTEM_INCLUDES_FILE, str(hash(repr([_list_directory(ctx, directory) for directory in _SYSTEM_INCLUDE_DIRS]))))
    write_file(ctx, "BUILD.bazel", "")

roots_repository = repository_rule(
    implementation = _roots_impl,
    attrs = {"rocm_path": attr.string(doc = "The rocm_path attribute of the toolkit.")},
    environ = ["CONDA_PREFIX", "ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS"],
    local = True,
)
