"""Downloads a toolkit: an archive, a download that XLA names, or the packages of a lock.

NAME_downloads asks rocm_config what to download, and writes a file for each group of archives. Only a lock has more groups
than the core. NAME_distro unpacks the core, and NAME_lib_GROUP_distro one other group. A build therefore downloads only the
groups that it uses, and a group is unpacked again only when its own file changes.
"""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "read_netrc", "read_user_netrc", "use_netrc")
load(":private/names.bzl", "group_suffix")
load(":private/repositories/attributes.bzl", "DOWNLOAD_ATTRS")
load(":private/repositories/context.bzl", "bazel_at_least", "fail_to_configure", "getenv", "repository_root", "watched_path", "write_file")
load(":private/repositories/run_binary.bzl", "binary_path", "parse_reply", "run_binary")
load(":private/repositories/siblings.bzl", "DISTRO_SUFFIX", "DOWNLOADS_SUFFIX", "TOOLKIT_NAME_ATTR", "lock_group_name", "sibling_file")
load(":private/repositories/watch.bzl", "BAZEL_CAN_WATCH", "watch_inputs")
load(":private/tables.bzl", "LIBRARY_NAMES", "VARIABLES")

visibility("private")

_CORE_GROUP = "core"
_MAX_LISTED_ARCHIVES = 5

# The directory of a NAME_distro that holds the unpacked files, and a file beside it that changes whenever it does.
_UNPACKED_DIR = "toolkit"
_STAMP_FILE = "stamp.txt"

def _may_download(ctx):
    """Returns False where rocm_config would certainly answer with nothing to download, which saves running it."""
    by_variable = getenv(ctx, "ROCM_DISTRO_URL") or getenv(ctx, "ROCM_DISTRO_VERSION") or getenv(ctx, "OS") and getenv(ctx, "ROCM_VERSION")
    return ctx.attr.lock or ctx.attr.distro_url or by_variable

def _lock_path(ctx):
    """Returns the lock's path relative to the workspace, where rocm_config runs, so that messages show a short one."""
    return str(watched_path(ctx, ctx.attr.lock)).removeprefix("{}/".format(ctx.workspace_root)) if ctx.attr.lock else ""

def _downloads_impl(ctx):
    downloads, notice = {"groups": None, "root": ""}, ""
    if _may_download(ctx):  # "bazel sync" fetches this repository in any case.
        binary = binary_path(ctx)
        arguments = ["downloads", "--lock=" + _lock_path(ctx), "--rocm-path=" + ctx.attr.rocm_path]
        arguments += ["--url=" + ctx.attr.distro_url, "--hash=" + ctx.attr.distro_hash] + ["--link=" + link for link in ctx.attr.distro_links]
        if not ctx.attr.lock and not ctx.attr.distro_url:
            # A vendored copy of these rules lies in XLA's tree, which need not be the main workspace.
            trees = [repository_root(ctx, label) for label in [ctx.attr.xla, Label(":BUILD.bazel")] if label] + [ctx.workspace_root]
            arguments += [str(tree) for tree in trees]
        reply = parse_reply(binary, run_binary(ctx, binary, arguments))
        if not ctx.attr.lock:  # The lock has a label, and may lie where a path cannot be watched.
            watch_inputs(ctx, reply["watch"])
        downloads, notice = reply["downloads"], reply["notice"]
    for group in [_CORE_GROUP] + LIBRARY_NAMES:
        write_file(ctx, group + ".json", json.encode((downloads["groups"] or {}).get(group)))
    write_file(ctx, "summary.json", json.encode({"notice": notice, "root": downloads["root"]}))
    write_file(ctx, "BUILD.bazel", "")

downloads_repository = repository_rule(
    implementation = _downloads_impl,
    attrs = DOWNLOAD_ATTRS | {"toolkit": TOOLKIT_NAME_ATTR, "_name_suffix": attr.string(default = DOWNLOADS_SUFFIX)},
    environ = [name for name in VARIABLES if name.startswith("ROCM_DISTRO_")] + ["OS", "ROCM_PATH", "ROCM_VERSION", "TF_ROCM_MULTIPLE_PATHS"],
    local = not BAZEL_CAN_WATCH,
)

def _read_downloads(ctx, name):
    return json.decode(ctx.read(watched_path(ctx, sibling_file(ctx, DOWNLOADS_SUFFIX, name + ".json"))))

def read_group(ctx):
    """Returns rocm_config's description of the group that a rule serves, or None if there is no such group."""
    return _read_downloads(ctx, lock_group_name(ctx) or _CORE_GROUP)

def _fetch_unpacked_dir(ctx, group = ""):
    stamp = sibling_file(ctx, (group_suffix(group) if group else "") + DISTRO_SUFFIX, _STAMP_FILE)
    return watched_path(ctx, stamp).dirname.get_child(_UNPACKED_DIR)

def fetch_download(ctx):
    """Fetches the toolkit, or one group of its lock, if it is a download.

    Args:
      ctx: the context of the rule that configures the toolkit or the group.

    Returns:
      A pair: the flags that tell rocm_config where it is, or [] for a local install; and a warning, or "".
    """
    if not _may_download(ctx):
        return [], ""
    summary, group, group_name = _read_downloads(ctx, "summary"), read_group(ctx), lock_group_name(ctx)
    if not group:
        return [], summary["notice"]
    flags = ["--lock=" + _lock_path(ctx), "--toolkit={}".format(_fetch_unpacked_dir(ctx, group_name)), "--toolkit-root=" + summary["root"]]
    if group_name:
        flags += ["--group=" + group_name] + ["--needs={}".format(_fetch_unpacked_dir(ctx, name)) for name in (group["needs"] or []) + [""]]
    return flags, summary["notice"]

def _download(ctx, group, files):
    archives = group["archives"]
    netrc = read_netrc(ctx, getenv(ctx, "NETRC")) if getenv(ctx, "NETRC") else read_user_netrc(ctx)
    auth = use_netrc(netrc, [url for archive in archives for url in archive["urls"]], {})  # Bazel calls credential helpers by itself.
    in_parallel = {"block": False} if bazel_at_least(7, 1) else {}
    downloads = [
        ctx.download(archive["urls"], output = file, sha256 = archive["sha256"], auth = auth, allow_fail = True, **in_parallel)
        for archive, file in zip(archives, files)
    ]
    failed = [archive for archive, download in zip(archives, downloads) if not (download.wait() if in_parallel else download).success]
    if failed:
        lines = ["{} names files that cannot be downloaded, or that no longer have the SHA-256 that it records".format(group["source"])]
        lines += ["{}: {}".format(archive["name"], " ".join(archive["urls"])) for archive in failed[:_MAX_LISTED_ARCHIVES]]
        lines += ["and {} more".format(len(failed) - _MAX_LISTED_ARCHIVES)] if len(failed) > _MAX_LISTED_ARCHIVES else []
        lines.append("Bazel's warnings above give the cause. If there is none, a flag or the downloader's configuration forbids the download.")
        fail_to_configure("\n    ".join(lines), group["fix"])

def _unpack(ctx, archive, file):
    ctx.report_progress("Unpacking " + archive["name"])
    if archive["type"] == "deb":
        ctx.extract(file, output = file.dirname)
        contents = [member for member in file.dirname.readdir() if member.basename.startswith("data.tar")]
        if not contents:
            fail_to_configure("{} holds no data.tar, so it is no deb package".format(archive["urls"][0]), "correct its URL")
        file = contents[0]
    ctx.extract(file, output = _UNPACKED_DIR)
    ctx.delete(file.dirname)
    if archive["inner"]:
        inner = ctx.path(_UNPACKED_DIR + "/" + archive["inner"])
        if not inner.exists:
            fail_to_configure("{} has no {}".format(archive["urls"][0], archive["inner"]), "correct that sub_package in rocm_redist.bzl")
        ctx.extract(inner, output = _UNPACKED_DIR)
        ctx.delete(inner)

def _create_link(ctx, link):
    target, name = [ctx.path(_UNPACKED_DIR + "/" + link[key]) for key in ["target", "name"]]
    if target.exists and not name.exists:
        ctx.symlink(target, name)
    elif not link["optional"]:
        reason = "the archive has that name already" if target.exists else "the archive has no such file"
        fail_to_configure(
            "cannot link {} to {}: {}".format(link["name"], link["target"], reason),
            "correct ROCM_DISTRO_LINKS or distro_links; both are relative to the top of the archive",
        )

def _distro_impl(ctx):
    group = read_group(ctx) or {"archives": [], "links": None}  # "bazel sync" also fetches a group that does not exist.
    files = [ctx.path("archive_{}/{}.{}".format(i, archive["name"], archive["type"])) for i, archive in enumerate(group["archives"])]
    _download(ctx, group, files)
    for archive, file in zip(group["archives"], files):
        _unpack(ctx, archive, file)
    for link in group["links"] or []:
        _create_link(ctx, link)
    write_file(ctx, _STAMP_FILE, repr([[archive["sha256"] for archive in group["archives"]], group["links"]]))
    write_file(ctx, "BUILD.bazel", "")

    # Bazel 8.3 can share a repository between workspaces. It makes absolute links, which would lead into the first one.
    return ctx.repo_metadata(reproducible = not group["links"]) if hasattr(ctx, "repo_metadata") else None

distro_repository = repository_rule(
    implementation = _distro_impl,
    attrs = {
        "group": attr.string(doc = "The group of the lock to unpack, or \"\" for the core."),
        "toolkit": TOOLKIT_NAME_ATTR,
        "_name_suffix": attr.string(default = DISTRO_SUFFIX),
    },
)
