"""A toolkit from a lock.

NAME_lock splits the lock into a file for each group. NAME_distro unpacks the core, and
NAME_lib_GROUP_distro any other group, each into one tree. So a build fetches only the groups that
it uses, and a changed lock unpacks only those that changed.
"""

load(":private/context.bzl", "bazel_since", "refuse", "toolkit_of", "watched", "write")
load(":private/download.bzl", "STAMP", "TREE", "credentials", "unpack_deb")
load(":private/names.bzl", "group_suffix", "in_repository")
load(":private/off/config.bzl", "LIBRARIES")
load(":private/run.bzl", "parse_reply", "run_tool", "tool_path")

_CORE = "core"
_MOST_LISTED = 5
_SUFFIX = "_lock"

def _lock_path(ctx):
    """Returns the lock's path from the workspace, in which rocm_config runs, so that messages can name it."""
    return str(ctx.path(ctx.attr.lock)).removeprefix("{}/".format(ctx.workspace_root))

def _lock_impl(ctx):
    watched(ctx, ctx.attr.lock)
    tool = tool_path(ctx, _SUFFIX)
    groups = parse_reply(tool, run_tool(ctx, tool, ["read-lock", "--", _lock_path(ctx)]))["groups"]
    for group in [_CORE] + list(LIBRARIES):
        write(ctx, group + ".json", json.encode(groups.get(group)))
    write(ctx, "path.txt", _lock_path(ctx))
    write(ctx, "BUILD.bazel", "")

lock_repository = repository_rule(
    implementation = _lock_impl,
    attrs = {"lock": attr.label(), "toolkit": attr.string(doc = "The name of a named toolkit.")},
)

def _read(ctx, file, own_suffix):
    return ctx.read(watched(ctx, in_repository(toolkit_of(ctx, own_suffix) + _SUFFIX, ":" + file)))

def locked_group(ctx, own_suffix = ""):
    """Returns the packages and the needs of the group that a rule is for, or None if the lock has no such group."""
    return json.decode(_read(ctx, (getattr(ctx.attr, "group", "") or _CORE) + ".json", own_suffix))

def _tree(ctx, group):
    repository = toolkit_of(ctx) + ("" if group == _CORE else group_suffix(group)) + "_distro"
    return watched(ctx, in_repository(repository, ":" + STAMP)).dirname.get_child(TREE)

def locked_toolkit(ctx):
    """Fetches the packages that a toolkit's rule, or a group's, describes.

    Args:
      ctx: the context of that rule.

    Returns:
      The flags that tell rocm_config of them.
    """
    watched(ctx, ctx.attr.lock)
    group = getattr(ctx.attr, "group", "")
    flags = ["--lock=" + _lock_path(ctx), "--toolkit={}".format(_tree(ctx, group or _CORE))]
    if group:
        flags += ["--group=" + group] + ["--needs={}".format(_tree(ctx, other)) for other in locked_group(ctx)["needs"] + [_CORE]]
    return flags

def _refuse_downloads(lock, packages):
    lines = ["error: {} names packages that cannot be downloaded, or that no longer have the SHA-256 that it records".format(lock)]
    lines += ["    {}: {}".format(package["name"], " ".join(package["urls"])) for package in packages[:_MOST_LISTED]]
    if len(packages) > _MOST_LISTED:
        lines.append("    and {} more".format(len(packages) - _MOST_LISTED))
    refuse("\n".join(lines + [
        "    Bazel's warnings above give the cause. If there is none, a flag or the downloader's configuration forbids the download.",
        "  fix: repositories replace and drop files. To lock what they have now, run this and review the change:",
        "       rocm_lock --output " + lock,
        "       To keep the old files, add a mirror that has them to Bazel's downloader, or put them in a --distdir.",
    ]))

def unpack_group(ctx):
    """Downloads the packages of one group, and unpacks them.

    Args:
      ctx: the context of the group's NAME_distro.
    """
    lock = _read(ctx, "path.txt", "_distro")
    packages = (locked_group(ctx, "_distro") or {"packages": []})["packages"]  # "bazel sync" fetches every repository, needed or not
    auth = credentials(ctx, [url for package in packages for url in package["urls"]])
    at_once = {"block": False} if bazel_since(7, 1) else {}
    started = [
        ctx.download(package["urls"], output = "{}.deb".format(i), sha256 = package["sha256"], auth = auth, allow_fail = True, **at_once)
        for i, package in enumerate(packages)
    ]
    failed = [package for package, download in zip(packages, started) if not (download.wait() if at_once else download).success]
    if failed:
        _refuse_downloads(lock, failed)
    for i, package in enumerate(packages):
        ctx.report_progress("Unpacking " + package["name"])
        unpack_deb(ctx, "{}.deb".format(i), package["urls"][0])
    write(ctx, STAMP, "\n".join([package["sha256"] for package in packages]))
    write(ctx, "BUILD.bazel", "")
