"""Downloads a pinned toolkit: an archive, a download that XLA names, or the packages of a lock.

The download has a repository of its own, NAME_distro, so that a change of any other setting never unpacks it again.
"""

load(":private/repositories/attributes.bzl", "ARCHIVE_ATTRS")
load(":private/repositories/context.bzl", "fail_to_configure", "getenv")
load(":private/repositories/download.bzl", "UNPACKED_DIR", "fetch_unpacked_dir", "finish_unpacking", "netrc_auth", "unpack_deb")
load(":private/repositories/lock.bzl", "fetch_locked_packages", "unpack_lock_group")
load(":private/repositories/siblings.bzl", "DISTRO_SUFFIX", "TOOLKIT_NAME_ATTR")
load(":private/repositories/xla_download.bzl", "find_xla_download")

visibility("private")

_DEB_FILE = "package.deb"

def fetch_pinned_toolkit(ctx):
    """Fetches the toolkit, if the attributes or the environment pin one.

    Args:
      ctx: the context of the rule that configures the toolkit.

    Returns:
      A pair: the flags that tell rocm_config where the toolkit is, or [] for a local install; and a warning, or "".
    """
    sources = [name for name in ["rocm_path", "distro_url", "lock"] if getattr(ctx.attr, name)]
    if len(sources) > 1:
        fail_to_configure("both {} and {} are set".format(*sources[:2]), "keep one")
    if ctx.attr.lock:
        return fetch_locked_packages(ctx), ""
    if ctx.attr.rocm_path:
        return [], ""
    flags, warning = [], ""
    if not ctx.attr.distro_url and getenv(ctx, "ROCM_DISTRO_URL"):
        for name in ["ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS"]:
            if getenv(ctx, name):
                return [], "warning: ROCM_DISTRO_URL is ignored, because {0} is set\n  fix: to use the download, pass --repo_env={0}=\n".format(name)
    elif not ctx.attr.distro_url:
        download, warning = find_xla_download(ctx)
        if not download:
            return [], warning
        flags = ["--toolkit-root=" + download["rocm_root"]]
    return ["--toolkit={}".format(fetch_unpacked_dir(ctx))] + flags, warning

def _checksum_argument(url, checksum):
    """Returns the keyword argument of ctx.download that takes a checksum in this notation."""
    if checksum.startswith("sha256-"):
        return {"integrity": checksum}
    digits = checksum.lower().removeprefix("sha256:")
    if len(digits) != 64 or digits.strip("0123456789abcdef"):
        fail_to_configure(
            "{} needs its SHA-256, and {}".format(url, "{} is not one".format(repr(checksum)) if checksum else "none is given"),
            "set ROCM_DISTRO_HASH or distro_hash to what sha256sum prints for the archive",
        )
    return {"sha256": digits}

def _parse_link(entry):
    """Returns the target and the name of a link."""
    paths = entry.split(":")
    if len(paths) != 2 or [path for path in paths if not path or path.startswith("/") or ".." in path.split("/")]:
        fail_to_configure("the link {} is not \"target:link\" with both inside the toolkit".format(repr(entry)), "correct ROCM_DISTRO_LINKS or distro_links")
    return paths

def _unpacked_path(ctx, name):
    return ctx.path(UNPACKED_DIR + "/" + name)

def _unpack(ctx, url, checksum):
    """Adds the files of an archive, a wheel or a deb package to the toolkit."""
    arguments = {"auth": netrc_auth(ctx, [url])} | _checksum_argument(url, checksum)
    if url.endswith(".deb"):
        ctx.download(url, output = _DEB_FILE, **arguments)
        unpack_deb(ctx, _DEB_FILE, url)
    else:
        ctx.download_and_extract(url, output = UNPACKED_DIR, type = "zip" if url.endswith(".whl") else "", **arguments)

def _unpack_xla_download(ctx, download):
    for archive in download["archives"]:
        _unpack(ctx, archive["url"], archive["sha256"])
        if archive["sub_package"]:
            inner_archive = _unpacked_path(ctx, archive["sub_package"])
            if not inner_archive.exists:
                fail_to_configure("{} has no {}".format(archive["url"], archive["sub_package"]), "correct that sub_package in rocm_redist.bzl")
            ctx.extract(inner_archive, output = UNPACKED_DIR)
            ctx.delete(inner_archive)

    # XLA's own rule needs these links to find the bitcode. rocm_config does not, so a link that cannot be made is skipped.
    for entry in download["links"]:
        target, link = _unpacked_path(ctx, entry["target"]), _unpacked_path(ctx, entry["link"])
        if target.exists and not link.exists:
            ctx.symlink(target, link)

def _create_link(ctx, target_name, link_name):
    target, link = _unpacked_path(ctx, target_name), _unpacked_path(ctx, link_name)
    if not target.exists or link.exists:
        fail_to_configure(
            "cannot link {} to {}: {}".format(link_name, target_name, "the archive has that name already" if target.exists else "the archive has no such file"),
            "correct ROCM_DISTRO_LINKS or distro_links; both are relative to the top of the archive",
        )
    ctx.symlink(target, link)

def _pinned_impl(ctx):
    if ctx.attr.locked:
        unpack_lock_group(ctx)
        return
    url, checksum, entries = ctx.attr.distro_url, ctx.attr.distro_hash, ctx.attr.distro_links
    if not url:
        url, checksum, entries = getenv(ctx, "ROCM_DISTRO_URL"), getenv(ctx, "ROCM_DISTRO_HASH"), getenv(ctx, "ROCM_DISTRO_LINKS").split(",")
    xla_download = None if url else find_xla_download(ctx)[0]
    links = [_parse_link(entry.strip()) for entry in entries if entry.strip() and url]
    if xla_download:
        _unpack_xla_download(ctx, xla_download)
    elif url:  # "bazel sync" fetches this repository even if nothing is pinned.
        _unpack(ctx, url, checksum.strip())
    for target_name, link_name in links:
        _create_link(ctx, target_name, link_name)
    finish_unpacking(ctx, repr(xla_download or [checksum, links]))

pinned_repository = repository_rule(
    implementation = _pinned_impl,
    attrs = ARCHIVE_ATTRS | {
        "distro_url": attr.string(doc = "The distro_url attribute of the toolkit."),
        "group": attr.string(doc = "The group of the lock to unpack, or \"\" for its core."),
        "locked": attr.bool(doc = "Whether the toolkit has a lock. It is not the lock's label, since any change of that file would then unpack every group again."),
        "toolkit": TOOLKIT_NAME_ATTR,
        "_name_suffix": attr.string(default = DISTRO_SUFFIX),
    },
    environ = ["OS", "ROCM_DISTRO_HASH", "ROCM_DISTRO_LINKS", "ROCM_DISTRO_URL", "ROCM_DISTRO_VERSION", "ROCM_VERSION"],
)
