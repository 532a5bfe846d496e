"""Obtains the reply of "rocm_config configure": the files and links that make up a toolkit's repository."""

load(":private/names.bzl", "DRIVER")
load(":private/repositories/binary.bzl", "BINARY_FILE")
load(":private/repositories/context.bzl", "fail_to_configure", "getenv", "is_remote", "repository_root", "watched_path")
load(":private/repositories/download.bzl", "fetch_download")
load(":private/repositories/run_binary.bzl", "binary_path", "check_reply", "parse_reply", "run_binary")
load(":private/repositories/siblings.bzl", "BINARY_SUFFIX", "sibling_file", "toolkit_name")
load(":private/repositories/watch.bzl", "watch_inputs", "watch_roots")
load(":private/tables.bzl", "VARIABLES_FOR_EXECUTOR")

visibility("private")

# A configured repository keeps its reply here, for another that names it in TF_ROCM_CONFIG_REPO.
REPLY_FILE = "reply.json"

_EXECUTOR_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

def _configure_arguments(ctx):
    arguments = [
        "configure",
        "--repository=" + ctx.name,
        "--compat=" + ctx.attr.compat,
        "--rocm-path=" + ctx.attr.rocm_path,
        "--rocm-version=" + ctx.attr.rocm_version,
        "--targets=" + ",".join(ctx.attr.targets),
    ]
    optional = {"--clang-path=": ctx.attr.clang_path, "--device-lib-path=": ctx.attr.device_lib_path, "--libraries=": ctx.attr.libraries}
    arguments += [flag + value for flag, value in optional.items() if value]
    arguments += ["--behaviour={}={}".format(name, value) for name, value in ctx.attr.behaviours.items()]

    # This flag keeps the environment variables that describe the default install away from the toolkit.
    if ctx.attr.lock or toolkit_name(ctx) and (ctx.attr.rocm_path or ctx.attr.distro_url):
        arguments.append("--own-install")
    return arguments

def _run_locally(ctx, binary, arguments):
    """Returns the result of ctx.execute, and a warning or ""."""
    if ctx.attr.xla:
        arguments = arguments + ["--xla={}".format(repository_root(ctx, ctx.attr.xla))]
    download_flags, warning = fetch_download(ctx)
    if not download_flags:
        watch_roots(ctx)
    return run_binary(ctx, binary, arguments + download_flags), warning

def _run_on_executor(ctx, arguments):
    if ctx.attr.distro_url or ctx.attr.lock:
        fail_to_configure("remote_rocm_configure describes the executor's own ROCm", "for a downloaded toolkit use rocm_configure, whose actions run anywhere")
    if ctx.attr.xla:
        fail_to_configure(
            "remote_rocm_configure runs on the executor, which cannot read the repository that xla names",
            "set compat or behaviours in its place",
        )
    environment = {"PATH": _EXECUTOR_PATH} | ctx.attr.environ
    environment |= {name: ctx.os.environ[name] for name in VARIABLES_FOR_EXECUTOR if name in ctx.os.environ}

    # Bazel uploads an argument that is a label.
    return ctx.execute([sibling_file(ctx, BINARY_SUFFIX, BINARY_FILE), "--remote"] + arguments, environment = environment)

def run_configure(ctx):
    """Runs "rocm_config configure" once, and watches what it read.

    Args:
      ctx: the context of the rule that configures a toolkit, or a group of its lock.

    Returns:
      A pair: the decoded reply, and the path of the binary.
    """
    binary, arguments = binary_path(ctx), _configure_arguments(ctx)
    result, warning = (_run_on_executor(ctx, arguments), "") if is_remote(ctx) else _run_locally(ctx, binary, arguments)
    reply = parse_reply(binary, result)
    watch_inputs(ctx, reply["watch"])
    return dict(reply, notice = warning + reply["notice"]), binary

def reply_of_config_repo(ctx):
    """Reads the reply of the repository that TF_ROCM_CONFIG_REPO names, and adapts its paths to this repository.

    Args:
      ctx: the context of the rule that configures the default toolkit.

    Returns:
      A pair: the reply, and the path of that repository's binary.
    """
    config_repo = getenv(ctx, "TF_ROCM_CONFIG_REPO").rstrip("/")
    config_repo = config_repo if config_repo.startswith("@") else "@" + config_repo
    root = ctx.path(Label(config_repo + "//rocm:BUILD")).dirname.dirname
    if not root.get_child(REPLY_FILE).exists:
        fail_to_configure(
            "TF_ROCM_CONFIG_REPO names {}, which these rules did not configure with ROCm on".format(config_repo),
            "create it with remote_rocm_configure or rocm_configure",
        )
    reply = json.decode(ctx.read(watched_path(ctx, Label("{}//:{}".format(config_repo, REPLY_FILE)))))
    check_reply(reply, config_repo)
    old_path, new_path = ["/{}/rocm".format(name) for name in [reply["repository"], ctx.name]]
    files = {name: text.replace(old_path, new_path) for name, text in reply["files"].items()}
    return dict(reply, files = files, notice = "", repository = ctx.name), watched_path(ctx, Label("{}//:crosstool/{}".format(config_repo, DRIVER)))
