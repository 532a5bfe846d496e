"""What the rules that download a toolkit share."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "read_netrc", "read_user_netrc", "use_netrc")
load(":private/context.bzl", "refuse", "variable")

# The directory of the unpacked files, and a file beside it that changes when they do.
TREE = "toolkit"
STAMP = "pin.txt"

_SCRATCH = "deb"

def credentials(ctx, urls):
    """Returns the auth argument of a download, from the user's .netrc. Bazel asks its credential helpers by itself."""
    netrc = read_netrc(ctx, variable(ctx, "NETRC")) if variable(ctx, "NETRC") else read_user_netrc(ctx)
    return use_netrc(netrc, urls, {})

def unpack_deb(ctx, file, url):
    """Adds the files of a deb package to the tree, and deletes the package.

    Args:
      ctx: a repository context.
      file: the package.
      url: where it came from, for a message.
    """
    ctx.extract(file, output = _SCRATCH)
    contents = [member for member in ctx.path(_SCRATCH).readdir() if member.basename.startswith("data.tar")]
    if not contents:
        refuse("error: {} holds no data.tar, so it is no deb package\n  fix: correct its URL".format(url))
    ctx.extract(contents[0], output = TREE)
    ctx.delete(_SCRATCH)
    ctx.delete(file)
