"""Looks up the download that ROCM_DISTRO_VERSION, or OS and ROCM_VERSION, name in XLA's rocm_redist.bzl.

The lookup has a repository of its own, so that the toolkit is unpacked again only when the result changes.
"""

load(":private/repositories/context.bzl", "getenv", "repository_root", "watched_path", "write_file")
load(":private/repositories/run_binary.bzl", "binary_path", "parse_reply", "run_binary")
load(":private/repositories/siblings.bzl", "XLA_DOWNLOAD_SUFFIX", "shared_sibling_file")
load(":private/repositories/watch.bzl", "BAZEL_CAN_WATCH", "watch_inputs")

visibility("private")

_RESULT_FILE = "download.json"

def _is_requested(ctx):
    return getenv(ctx, "ROCM_DISTRO_VERSION") or getenv(ctx, "OS") and getenv(ctx, "ROCM_VERSION")

def find_xla_download(ctx):
    """Returns the download that the environment variables name.

    Args:
      ctx: the context of a toolkit's rule, or of its NAME_distro.

    Returns:
      A pair: rocm_config's description of the download, or None; and a warning, or "".
    """
    if not _is_requested(ctx):
        return None, ""
    result = json.decode(ctx.read(watched_path(ctx, shared_sibling_file(ctx, XLA_DOWNLOAD_SUFFIX, _RESULT_FILE))))
    return result["download"], result["notice"]

def _xla_download_impl(ctx):
    result = {"download": None, "notice": ""}
    if _is_requested(ctx):  # "bazel sync" fetches this repository even if nothing is requested.
        binary = binary_path(ctx)

        # A vendored copy of these rules lies in XLA's tree, which need not be the main workspace.
        trees = [repository_root(ctx, label) for label in [ctx.attr.xla, Label(":BUILD.bazel")] if label] + [ctx.workspace_root]
        reply = parse_reply(binary, run_binary(ctx, binary, ["look-up"] + [str(tree) for tree in trees]))
        watch_inputs(ctx, reply["watch"])
        result = {key: reply[key] for key in result}
    write_file(ctx, _RESULT_FILE, json.encode(result))
    write_file(ctx, "BUILD.bazel", "")

xla_download_repository = repository_rule(
    implementation = _xla_download_impl,
    attrs = {
        "xla": attr.label(doc = "The xla attribute of the default toolkit."),
        "_name_suffix": attr.string(default = XLA_DOWNLOAD_SUFFIX),
    },
    environ = ["OS", "ROCM_DISTRO_VERSION", "ROCM_PATH", "ROCM_VERSION", "TF_ROCM_MULTIPLE_PATHS"],
    local = not BAZEL_CAN_WATCH,
)
