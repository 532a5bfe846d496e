"""Obtains rocm_config's reply: the files and links of the repository."""

load(":private/context.bzl", "refuse", "repository_root", "sibling", "toolkit_name", "variable", "watched")
load(":private/inputs.bzl", "VARIABLES_FOR_EXECUTOR")
load(":private/pinned.bzl", "pinned_toolkit")
load(":private/run.bzl", "check_reply", "parse_reply", "run_tool", "tool_path")
load(":private/tool.bzl", "TOOL")
load(":private/watch.bzl", "watch_inputs", "watch_roots")

# Where a configured repository keeps its reply and its binary.
REPLY = "reply.json"
DRIVER = "crosstool/clang/bin/crosstool_wrapper_driver_is_not_gcc"
LAUNCHER = "hip/rocm_emulate"

# The version of the generated files, and of the driver's steps, that these rules use. reply.go has the same.
_LAYOUT = 2

_EXECUTOR_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

def _check_layout(reply, source):
    if reply.get("layout") != _LAYOUT:
        refuse("error: {} is of another release than these rules\n  fix: use the rocm_config of the rules' own release, or let the rules build it: unset ROCM_CONFIG_BIN and the binary attribute".format(source))

def _run_here(ctx, tool, arguments):
    if ctx.attr.xla:
        arguments = arguments + ["--xla={}".format(repository_root(ctx, ctx.attr.xla))]
    pinned, warning = pinned_toolkit(ctx)
    if not pinned:
        watch_roots(ctx)
    return run_tool(ctx, tool, arguments + pinned), warning

def _run_on_executor(ctx, arguments):
    if ctx.attr.distro_url or ctx.attr.lock:
        refuse("error: remote_rocm_configure describes the executor's own ROCm\n  fix: for a pinned toolkit use rocm_configure, whose actions run anywhere")
    if ctx.attr.xla:
        refuse("error: remote_rocm_configure runs on the executor, which cannot read the repository that xla names\n  fix: set compat or behaviours in its place")
    environment = {"PATH": _EXECUTOR_PATH} | ctx.attr.environ
    environment |= {name: ctx.os.environ[name] for name in VARIABLES_FOR_EXECUTOR if name in ctx.os.environ}
    return ctx.execute([sibling(ctx, "_tool", TOOL), "--remote"] + arguments, environment = environment), ""

def ask(ctx):
    """Runs rocm_config, once.

    Args:
      ctx: the context of the configuring rule.

    Returns:
      The reply, and the path of the binary.
    """
    tool = tool_path(ctx)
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
    if ctx.attr.lock or toolkit_name(ctx) and (ctx.attr.rocm_path or ctx.attr.distro_url):
        arguments.append("--own-install")
    result, warning = _run_on_executor(ctx, arguments) if hasattr(ctx.attr, "_remote") else _run_here(ctx, tool, arguments)
    reply = parse_reply(tool, result)
    _check_layout(reply, tool.realpath)
    watch_inputs(ctx, reply["watch"])
    return dict(reply, notice = warning + reply["notice"]), tool

def borrow(ctx):
    """Takes the reply of the repository that TF_ROCM_CONFIG_REPO names.

    Args:
      ctx: the context of the configuring rule.

    Returns:
      The reply, and the path of that repository's binary.
    """
    other = variable(ctx, "TF_ROCM_CONFIG_REPO").rstrip("/")
    other = other if other.startswith("@") else "@" + other
    top = ctx.path(Label(other + "//rocm:BUILD")).dirname.dirname
    if not top.get_child(REPLY).exists:
        refuse("error: TF_ROCM_CONFIG_REPO names {}, which these rules did not configure with ROCm on\n  fix: create it with remote_rocm_configure or rocm_configure".format(other))
    reply = json.decode(ctx.read(watched(ctx, Label("{}//:{}".format(other, REPLY)))))
    check_reply(reply, other)
    _check_layout(reply, other)
    old, new = ["/{}/rocm".format(name) for name in [reply["repository"], ctx.name]]
    files = {name: text.replace(old, new) for name, text in reply["files"].items()}
    return dict(reply, files = files, notice = "", repository = ctx.name), watched(ctx, Label("{}//:{}".format(other, DRIVER)))
