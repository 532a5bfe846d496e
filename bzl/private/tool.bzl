"""The repository that holds rocm_config. It is one of its own, so that a changed setting never builds it again."""

load(":private/context.bzl", "in_workspace", "refuse", "variable", "watched", "write")

# In a directory, since a remote executor would look a bare name up on its PATH.
TOOL = "bin/rocm_config"

# Changes when the binary does. Bazel takes longer to hash the binary than rocm_config takes to run.
TOOL_STAMP = "stamp.txt"

TOOL_ATTRS = {
    "binary": attr.label(doc = "A rocm_config to use: a source file, not the output of a rule."),
    "go_sdk": attr.label(doc = "The ROOT file of a rules_go SDK, to build rocm_config with in place of the go on PATH."),
}

_GO_CPUS = {"aarch64": "arm64", "x86_64": "amd64"}
_MAX_DIRECTORIES = 1000
_BUILD_TIMEOUT = 1800

def _label(name):
    """Returns the label of a file of the project, at whatever depth it is in its repository."""
    return Label("//{}:{}".format(Label(":BUILD.bazel").package.rpartition("/")[0], name))

def _watch_sources(ctx, top):
    """Bazel does not see what "go build" reads."""
    for name in ["go.mod", "go.sum", "embed.go"]:
        watched(ctx, _label(name))

    # Bazel fails on a watched directory that has since been removed. A new file comes with an edit to an old one.
    unwatched = {"watch": "no"} if hasattr(ctx, "watch") else {}
    directories = ["rocm_config"]
    for i in range(_MAX_DIRECTORIES):
        if i == len(directories):
            return
        for path in ctx.path("{}/{}".format(top, directories[i])).readdir(**unwatched):
            name = directories[i] + "/" + path.basename
            if getattr(path, "is_dir", "." not in path.basename and path.basename.islower()):  # Bazel 6 cannot be asked
                directories.append(name)
            elif name.endswith(".go") and not name.endswith("_test.go"):
                watched(ctx, _label(name))

def _find_go(ctx):
    if ctx.attr.go_sdk:
        return watched(ctx, ctx.attr.go_sdk).dirname.get_child("bin").get_child("go")
    return ctx.which("go") or refuse(
        "error: rocm_config must be built, and there is no go on PATH\n" +
        "  fix: install Go; or use a release archive of rules_rocm, which holds the binary;\n" +
        "       or name a binary with ROCM_CONFIG_BIN or the binary attribute; or a rules_go SDK with go_sdk",
    )

def _build(ctx, top, cpu):
    go = _find_go(ctx)
    _watch_sources(ctx, top)
    environment = {"CGO_ENABLED": "0", "GOARCH": cpu, "GOFLAGS": "-mod=readonly", "GOOS": "linux", "GOWORK": "off"}
    if ctx.attr.go_sdk:
        environment["GOROOT"] = str(go.dirname.dirname)
    if not variable(ctx, "HOME"):
        for name in ["GOCACHE", "GOPATH"]:
            environment[name] = variable(ctx, name) or str(ctx.path("." + name))
    command = [go, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", ctx.path(TOOL), "./rocm_config"]
    ctx.report_progress("Building rocm_config")
    result = ctx.execute(command, environment = environment, working_directory = str(top), timeout = _BUILD_TIMEOUT)
    if result.return_code != 0:
        refuse("error: building rocm_config failed with status {}\n    in {}\n    {}\n{}{}  fix: {}".format(
            result.return_code,
            top,
            " ".join([str(word) for word in command]),
            result.stdout,
            result.stderr,
            "use the Go that go.mod names, with access to its modules; or a release archive, which needs neither",
        ))

def _tool_impl(ctx):
    top = ctx.path(Label(":BUILD.bazel")).dirname.dirname
    cpu = ctx.attr.cpu or _GO_CPUS.get(ctx.os.arch, ctx.os.arch)
    prebuilt = "prebuilt/linux_{}/rocm_config".format(cpu)
    named = variable(ctx, "ROCM_CONFIG_BIN")
    if named:
        binary = in_workspace(ctx, named)
        if not binary.exists or getattr(binary, "is_dir", False):
            refuse("error: ROCM_CONFIG_BIN names {}, which is not a file\n  fix: correct it, or unset it".format(binary))
    elif ctx.attr.binary:
        binary = watched(ctx, ctx.attr.binary)
    elif ctx.path("{}/{}".format(top, prebuilt)).exists:
        binary = watched(ctx, _label(prebuilt))
    else:
        binary = None
        _build(ctx, top, cpu)
    content = ctx.read(binary or TOOL)
    if binary:
        # A copy, because a link cannot be sent to an executor, and an archive may have lost the mode.
        write(ctx, TOOL, content, executable = True)
    write(ctx, TOOL_STAMP, "{} {}\n".format(len(content), hash(content)))
    write(ctx, "BUILD.bazel", "exports_files([{}])\n".format(repr(TOOL)))

tool_repository = repository_rule(
    implementation = _tool_impl,
    attrs = dict(TOOL_ATTRS, cpu = attr.string()),
    environ = ["ROCM_CONFIG_BIN"],
)
