"""Downloading and unpacking, for a pinned archive and for the packages of a lock."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "read_netrc", "read_user_netrc", "use_netrc")
load(":private/names.bzl", "group_suffix")
load(":private/repositories/context.bzl", "fail_to_configure", "getenv", "watched_path", "write_file")
load(":private/repositories/siblings.bzl", "DISTRO_SUFFIX", "sibling_file")

visibility("private")

# The directory of a NAME_distro repository that holds the unpacked files.
UNPACKED_DIR = "toolkit"

# A file beside that directory, which changes whenever the directory does. Other rules watch it.
_STAMP_FILE = "pin.txt"

_DEB_MEMBERS_DIR = "deb"

def netrc_auth(ctx, urls):
    """Returns the auth argument of a download, from the user's .netrc. Bazel calls credential helpers by itself."""
    netrc = read_netrc(ctx, getenv(ctx, "NETRC")) if getenv(ctx, "NETRC") else read_user_netrc(ctx)
    return use_netrc(netrc, urls, {})

def unpack_deb(ctx, file, url):
    """Adds the files of a deb package to UNPACKED_DIR, and deletes the package.

    Args:
      ctx: the repository context.
      file: the package.
      url: where it came from, for a message.
    """
    ctx.extract(file, output = _DEB_MEMBERS_DIR)
    contents = [member for member in ctx.path(_DEB_MEMBERS_DIR).readdir() if member.basename.startswith("data.tar")]
    if not contents:
        fail_to_configure("{} holds no data.tar, so it is no deb package".format(url), "correct its URL")
    ctx.extract(contents[0], output = UNPACKED_DIR)
    ctx.delete(_DEB_MEMBERS_DIR)
    ctx.delete(file)

def finish_unpacking(ctx, stamp):
    """Completes a NAME_distro repository. stamp is any text that identifies what was unpacked."""
    write_file(ctx, _STAMP_FILE, stamp)
    write_file(ctx, "BUILD.bazel", "")

def fetch_unpacked_dir(ctx, group = ""):
    """Fetches the toolkit's NAME_distro, or that of one group of its lock, and returns the path of its UNPACKED_DIR."""
    stamp = sibling_file(ctx, (group_suffix(group) if group else "") + DISTRO_SUFFIX, _STAMP_FILE)
    return watched_path(ctx, stamp).dirname.get_child(UNPACKED_DIR)
