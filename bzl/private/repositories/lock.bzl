"""A toolkit whose packages a lock file lists.

A lock sorts its packages into groups: the core, which is HIP and clang, and one for each other library.
NAME_lock splits the lock into a file for each group. NAME_distro unpacks the core, and
NAME_lib_GROUP_distro unpacks one other group. A build therefore downloads only the groups that it
uses, and after a change of the lock only the changed groups are unpacked again.
"""

load(":private/off/config.bzl", "LIBRARIES")
load(":private/repositories/context.bzl", "bazel_at_least", "fail_with_report", "watched_path", "write_file")
load(":private/repositories/download.bzl", "fetch_unpacked_dir", "finish_unpacking", "netrc_auth", "unpack_deb")
load(":private/repositories/run_binary.bzl", "binary_path", "parse_reply", "run_binary")
load(":private/repositories/siblings.bzl", "LOCK_SUFFIX", "TOOLKIT_NAME_ATTR", "lock_group_name", "sibling_file")

visibility("private")

_CORE_GROUP = "core"
_MAX_LISTED_PACKAGES = 5

# The file of NAME_lock that holds the lock's path, for the messages of rules that do not have its label.
_LOCK_PATH_FILE = "path.txt"

def _lock_path(ctx):
    """Returns the lock's path relative to the workspace, where rocm_config runs, so that messages show a short one."""
    return str(ctx.path(ctx.attr.lock)).removeprefix("{}/".format(ctx.workspace_root))

def _lock_impl(ctx):
    watched_path(ctx, ctx.attr.lock)
    binary = binary_path(ctx)
    groups = parse_reply(binary, run_binary(ctx, binary, ["read-lock", "--", _lock_path(ctx)]))["groups"]
    for group in [_CORE_GROUP] + list(LIBRARIES):
        write_file(ctx, group + ".json", json.encode(groups.get(group)))
    write_file(ctx, _LOCK_PATH_FILE, _lock_path(ctx))
    write_file(ctx, "BUILD.bazel", "")

lock_repository = repository_rule(
    implementation = _lock_impl,
    attrs = {"lock": attr.label(), "toolkit": TOOLKIT_NAME_ATTR, "_name_suffix": attr.string(default = LOCK_SUFFIX)},
)

def _read_from_lock_repository(ctx, file):
    return ctx.read(watched_path(ctx, sibling_file(ctx, LOCK_SUFFIX, file)))

def read_lock_group(ctx):
    """Returns the group that a rule serves, as a dict of its "packages" and the groups that it "needs", or None if the lock lacks it."""
    return json.decode(_read_from_lock_repository(ctx, (lock_group_name(ctx) or _CORE_GROUP) + ".json"))

def fetch_locked_packages(ctx):
    """Fetches the packages that the rule of a toolkit, or of one of its groups, configures.

    Args:
      ctx: the repository context.

    Returns:
      The flags that tell rocm_config where they are unpacked.
    """
    watched_path(ctx, ctx.attr.lock)
    group = lock_group_name(ctx)
    flags = ["--lock=" + _lock_path(ctx), "--toolkit={}".format(fetch_unpacked_dir(ctx, group))]
    if group:
        needed_dirs = [fetch_unpacked_dir(ctx, needed) for needed in read_lock_group(ctx)["needs"]] + [fetch_unpacked_dir(ctx)]
        flags += ["--group=" + group] + ["--needs={}".format(directory) for directory in needed_dirs]
    return flags

def _fail_to_download(lock_path, packages):
    lines = ["error: {} names packages that cannot be downloaded, or that no longer have the SHA-256 that it records".format(lock_path)]
    lines += ["    {}: {}".format(package["name"], " ".join(package["urls"])) for package in packages[:_MAX_LISTED_PACKAGES]]
    if len(packages) > _MAX_LISTED_PACKAGES:
        lines.append("    and {} more".format(len(packages) - _MAX_LISTED_PACKAGES))
    fail_with_report("\n".join(lines + [
        "    Bazel's warnings above give the cause. If there is none, a flag or the downloader's configuration forbids the download.",
        "  fix: repositories replace and drop files. To lock what they have now, run this and review the change:",
        "       rocm_lock --output " + lock_path,
        "       To keep the old files, add a mirror that has them to Bazel's downloader, or put them in a --distdir.",
    ]))

def unpack_lock_group(ctx):
    """Downloads and unpacks the packages of one group.

    Args:
      ctx: the context of the group's distro repository.
    """
    lock_path = _read_from_lock_repository(ctx, _LOCK_PATH_FILE)
    packages = (read_lock_group(ctx) or {"packages": []})["packages"]  # "bazel sync" also fetches the groups that the lock does not have.
    auth = netrc_auth(ctx, [url for package in packages for url in package["urls"]])
    in_parallel = {"block": False} if bazel_at_least(7, 1) else {}
    downloads = [
        ctx.download(package["urls"], output = "{}.deb".format(i), sha256 = package["sha256"], auth = auth, allow_fail = True, **in_parallel)
        for i, package in enumerate(packages)
    ]
    failed = [package for package, download in zip(packages, downloads) if not (download.wait() if in_parallel else download).success]
    if failed:
        _fail_to_download(lock_path, failed)
    for i, package in enumerate(packages):
        ctx.report_progress("Unpacking " + package["name"])
        unpack_deb(ctx, "{}.deb".format(i), package["urls"][0])
    finish_unpacking(ctx, "\n".join([package["sha256"] for package in packages]))
