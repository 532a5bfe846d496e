"""Provides the rocm_config binary: one that the user names, a prebuilt one, or one built from source.

It has a repository of its own, NAME_tool, so that a change of any other setting never builds it again.
"""

load(":private/repositories/attributes.bzl", "BINARY_ATTRS")
load(":private/repositories/context.bzl", "fail_to_configure", "fail_with_report", "getenv", "watched_path", "workspace_path", "write_file")

visibility("private")

# The binary is in a directory because a remote executor would search its PATH for a bare name.
BINARY_FILE = "bin/rocm_config"

# This file changes whenever the binary does. Other rules watch it instead, because Bazel takes longer to
# hash the binary than rocm_config takes to run.
BINARY_STAMP_FILE = "stamp.txt"

_GOARCH = {"aarch64": "arm64", "x86_64": "amd64"}
_BUILD_TIMEOUT_SECONDS = 1800

def _project_file(name):
    """Returns the label of a file, given its path in rules_rocm, which may be vendored at any depth."""
    return Label("//{}:{}".format(Label(":BUILD.bazel").package.rpartition("/")[0], name))

def _watch_sources(ctx):
    """Watches all that the binary embeds, which includes its own sources. Bazel does not see what "go build" reads."""
    for line in ctx.read(watched_path(ctx, _project_file("embed_files.go"))).splitlines():
        if line.startswith("//go:embed "):
            watched_path(ctx, _project_file(line.removeprefix("//go:embed ")))

def _find_go(ctx):
    if ctx.attr.go_sdk:
        return watched_path(ctx, ctx.attr.go_sdk).dirname.get_child("bin").get_child("go")
    return ctx.which("go") or fail_to_configure(
        "rocm_config must be built, and there is no go on PATH",
        "install Go; or use a release archive of rules_rocm, which holds the binary;\n" +
        "or name a binary with ROCM_CONFIG_BIN or the binary attribute; or a rules_go SDK with go_sdk",
    )

def _go_build(ctx, project_root, cpu):
    go = _find_go(ctx)
    _watch_sources(ctx)
    environment = {"CGO_ENABLED": "0", "GOARCH": cpu, "GOFLAGS": "-mod=readonly", "GOOS": "linux", "GOWORK": "off"}
    if ctx.attr.go_sdk:
        environment["GOROOT"] = str(go.dirname.dirname)
    if not getenv(ctx, "HOME"):
        for name in ["GOCACHE", "GOPATH"]:
            environment[name] = getenv(ctx, name) or str(ctx.path("." + name))
    command = [go, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", ctx.path(BINARY_FILE), "./rocm_config"]
    ctx.report_progress("Building rocm_config")
    result = ctx.execute(command, environment = environment, working_directory = str(project_root), timeout = _BUILD_TIMEOUT_SECONDS)
    if result.return_code != 0:
        fail_with_report("error: building rocm_config failed with status {}\n    in {}\n    {}\n{}{}  fix: {}".format(
            result.return_code,
            project_root,
            " ".join([str(word) for word in command]),
            result.stdout,
            result.stderr,
            "use the Go that go.mod names, with access to its modules; or a release archive, which needs neither",
        ))

def _binary_impl(ctx):
    project_root = ctx.path(Label(":BUILD.bazel")).dirname.dirname
    cpu = ctx.attr.cpu or _GOARCH.get(ctx.os.arch, ctx.os.arch)
    prebuilt = "prebuilt/linux_{}/rocm_config".format(cpu)
    from_environment = getenv(ctx, "ROCM_CONFIG_BIN")
    if from_environment:
        binary = workspace_path(ctx, from_environment)
        if not binary.exists or getattr(binary, "is_dir", False):
            fail_to_configure("ROCM_CONFIG_BIN names {}, which is not a file".format(binary), "correct it, or unset it")
    elif ctx.attr.binary:
        binary = watched_path(ctx, ctx.attr.binary)
    elif ctx.path("{}/{}".format(project_root, prebuilt)).exists:
        binary = watched_path(ctx, _project_file(prebuilt))
    else:
        binary = None
        _go_build(ctx, project_root, cpu)
    content = ctx.read(binary or BINARY_FILE)
    if binary:
        # The binary is copied, because a link cannot be sent to a remote executor, and an archive may have lost its mode.
        write_file(ctx, BINARY_FILE, content, executable = True)
    write_file(ctx, BINARY_STAMP_FILE, "{} {}\n".format(len(content), hash(content)))
    write_file(ctx, "BUILD.bazel", "exports_files([{}])\n".format(repr(BINARY_FILE)))

binary_repository = repository_rule(
    implementation = _binary_impl,
    attrs = BINARY_ATTRS | {"cpu": attr.string(doc = "The GOARCH to provide the binary for, or \"\" for this machine's.")},
    environ = ["ROCM_CONFIG_BIN"],
)
