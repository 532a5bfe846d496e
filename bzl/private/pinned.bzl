"""The repository that downloads a pinned toolkit. It is one of its own, so that a changed setting never unpacks it again."""

load(":private/context.bzl", "refuse", "sibling", "variable", "watched", "write")

PINNED_ATTRS = {
    "distro_hash": attr.string(doc = "The archive's SHA-256, in hexadecimal or as \"sha256-BASE64\"."),
    "distro_links": attr.string_list(doc = "Links to make in it, each as \"target:link\"."),
    "distro_url": attr.string(doc = "An archive of a toolkit, to use in place of the machine's."),
}

_STAMP = "pin.txt"
_TOOLKIT = "toolkit"

def pinned_toolkit(ctx):
    """Fetches the toolkit, if the configuring rule is to use one.

    Args:
      ctx: the context of that rule.

    Returns:
      The toolkit's directory or None, and a warning or "".
    """
    if ctx.attr.distro_url and ctx.attr.rocm_path:
        refuse("error: both rocm_path and distro_url are set\n  fix: keep one")
    if not ctx.attr.distro_url:
        if not variable(ctx, "ROCM_DISTRO_URL") or ctx.attr.rocm_path:
            return None, ""
        for name in ["ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS"]:
            if variable(ctx, name):
                return None, "warning: ROCM_DISTRO_URL is ignored, because {0} is set\n  fix: to use the download, pass --repo_env={0}=\n".format(name)
    return watched(ctx, sibling(ctx, "_distro", _STAMP)).dirname.get_child(_TOOLKIT), ""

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

def _pinned_impl(ctx):
    url, checksum, entries = ctx.attr.distro_url, ctx.attr.distro_hash, ctx.attr.distro_links
    if not url:
        url, checksum, entries = variable(ctx, "ROCM_DISTRO_URL"), variable(ctx, "ROCM_DISTRO_HASH"), variable(ctx, "ROCM_DISTRO_LINKS").split(",")
    links = [_parse_link(entry.strip()) for entry in entries if entry.strip()]
    if url:  # "bazel sync" fetches every repository, needed or not
        ctx.download_and_extract(url, output = _TOOLKIT, **_checksum(url, checksum.strip()))
    for ends in links:
        target, link = [ctx.path(_TOOLKIT + "/" + end) for end in ends]
        if not target.exists or link.exists:
            refuse("error: cannot link {} to {}: {}\n  fix: correct ROCM_DISTRO_LINKS or distro_links; both are relative to the top of the archive".format(
                ends[1],
                ends[0],
                "the archive has that name already" if target.exists else "the archive has no such file",
            ))
        ctx.symlink(target, link)
    write(ctx, _STAMP, repr([checksum, links]))
    write(ctx, "BUILD.bazel", "")

pinned_repository = repository_rule(
    implementation = _pinned_impl,
    attrs = PINNED_ATTRS,
    environ = ["ROCM_DISTRO_HASH", "ROCM_DISTRO_LINKS", "ROCM_DISTRO_URL"],
)
