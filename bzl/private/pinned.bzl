"""The repository that downloads a pinned toolkit. It is one of its own, so that a changed setting never unpacks it again."""

load(":private/context.bzl", "refuse", "sibling", "variable", "watched", "write")
load(":private/download.bzl", "STAMP", "TREE", "credentials", "unpack_deb")
load(":private/locked.bzl", "locked_toolkit", "unpack_group")
load(":private/named.bzl", "named_download")

PINNED_ATTRS = {
    "distro_hash": attr.string(doc = "The archive's SHA-256, in hexadecimal or as \"sha256-BASE64\"."),
    "distro_links": attr.string_list(doc = "Links to make in it, each as \"target:link\"."),
    "distro_url": attr.string(doc = "An archive of a toolkit, to use in place of the machine's."),
}

_DEB = "package.deb"

def pinned_toolkit(ctx):
    """Fetches the toolkit, if the configuring rule is to use one.

    Args:
      ctx: the context of that rule.

    Returns:
      The flags that tell rocm_config of the toolkit, or []; and a warning or "".
    """
    named = [name for name in ["rocm_path", "distro_url", "lock"] if getattr(ctx.attr, name)]
    if len(named) > 1:
        refuse("error: both {} and {} are set\n  fix: keep one".format(*named[:2]))
    if ctx.attr.lock:
        return locked_toolkit(ctx), ""
    if ctx.attr.rocm_path:
        return [], ""
    flags, warning = [], ""
    if not ctx.attr.distro_url and variable(ctx, "ROCM_DISTRO_URL"):
        for name in ["ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS"]:
            if variable(ctx, name):
                return [], "warning: ROCM_DISTRO_URL is ignored, because {0} is set\n  fix: to use the download, pass --repo_env={0}=\n".format(name)
    elif not ctx.attr.distro_url:
        download, warning = named_download(ctx)
        if not download:
            return [], warning
        flags = ["--toolkit-root=" + download["rocm_root"]]
    return ["--toolkit={}".format(watched(ctx, sibling(ctx, "_distro", STAMP)).dirname.get_child(TREE))] + flags, warning

def _checksum(url, text):
    digits = text.lower().removeprefix("sha256:")
    if text.startswith("sha256-"):
        return {"integrity": text}
    if len(digits) != 64 or digits.strip("0123456789abcdef"):
        refuse("error: {} needs its SHA-256, and {}\n  fix: set ROCM_DISTRO_HASH or distro_hash to what sha256sum prints for the archive".format(
            url,
            "{} is not one".format(repr(text)) if text else "none is given",
        ))
    return {"sha256": digits}

def _parse_link(entry):
    ends = entry.split(":")
    if len(ends) != 2 or [end for end in ends if not end or end.startswith("/") or ".." in end.split("/")]:
        refuse("error: the link {} is not \"target:link\" with both inside the toolkit\n  fix: correct ROCM_DISTRO_LINKS or distro_links".format(repr(entry)))
    return ends

def _unpack(ctx, url, checksum):
    """Adds the files of an archive, a wheel or a deb package to the toolkit."""
    if not url.endswith(".deb"):
        ctx.download_and_extract(url, output = TREE, type = "zip" if url.endswith(".whl") else "", auth = credentials(ctx, [url]), **_checksum(url, checksum))
        return
    ctx.download(url, output = _DEB, auth = credentials(ctx, [url]), **_checksum(url, checksum))
    unpack_deb(ctx, _DEB, url)

def _unpack_named(ctx, download):
    for archive in download["archives"]:
        _unpack(ctx, archive["url"], archive["sha256"])
        if archive["sub_package"]:
            inner = ctx.path(TREE + "/" + archive["sub_package"])
            if not inner.exists:
                refuse("error: {} has no {}\n  fix: correct that sub_package in rocm_redist.bzl".format(archive["url"], archive["sub_package"]))
            ctx.extract(inner, output = TREE)
            ctx.delete(inner)

    # XLA's links show its own rule the bitcode, which rocm_config finds without them. So one that cannot be made is no fault.
    for ends in download["links"]:
        target, link = [ctx.path(TREE + "/" + ends[key]) for key in ["target", "link"]]
        if target.exists and not link.exists:
            ctx.symlink(target, link)

def _pinned_impl(ctx):
    if ctx.attr.locked:
        unpack_group(ctx)
        return
    url, checksum, entries = ctx.attr.distro_url, ctx.attr.distro_hash, ctx.attr.distro_links
    if not url:
        url, checksum, entries = variable(ctx, "ROCM_DISTRO_URL"), variable(ctx, "ROCM_DISTRO_HASH"), variable(ctx, "ROCM_DISTRO_LINKS").split(",")
    download = None if url else named_download(ctx, "_distro")[0]
    links = [_parse_link(entry.strip()) for entry in entries if entry.strip() and url]
    if download:
        _unpack_named(ctx, download)
    elif url:  # "bazel sync" fetches every repository, needed or not
        _unpack(ctx, url, checksum.strip())
    for ends in links:
        target, link = [ctx.path(TREE + "/" + end) for end in ends]
        if not target.exists or link.exists:
            refuse("error: cannot link {} to {}: {}\n  fix: correct ROCM_DISTRO_LINKS or distro_links; both are relative to the top of the archive".format(
                ends[1],
                ends[0],
                "the archive has that name already" if target.exists else "the archive has no such file",
            ))
        ctx.symlink(target, link)
    write(ctx, STAMP, repr(download or [checksum, links]))
    write(ctx, "BUILD.bazel", "")

pinned_repository = repository_rule(
    implementation = _pinned_impl,
    attrs = PINNED_ATTRS | {
        "group": attr.string(doc = "A group of the lock, in place of its core."),
        "locked": attr.bool(doc = "Whether there is a lock. With its label here, any change of it would unpack every group again."),
        "toolkit": attr.string(doc = "The name of a named toolkit."),
    },
    environ = ["OS", "ROCM_DISTRO_HASH", "ROCM_DISTRO_LINKS", "ROCM_DISTRO_URL", "ROCM_DISTRO_VERSION", "ROCM_VERSION"],
)
