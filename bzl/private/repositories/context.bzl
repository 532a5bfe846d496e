"""Helpers on repository_ctx that hide the differences between Bazel 6 and 9."""

visibility("private")

def bazel_at_least(major, minor = 0):
    """Returns whether Bazel is that release or a later one. It is for features that hasattr cannot detect."""

    # A Bazel built from source has an empty version. When a BUILD file or Stardoc loads this file, there is no such field.
    numbers = getattr(native, "bazel_version", "").split(".")
    return len(numbers) < 2 or [int(numbers[0]), int(numbers[1])] >= [major, minor]

def getenv(ctx, name):
    """Returns an environment variable, or "". The environ attribute of remote_rocm_configure supplies those that are not set."""
    return ctx.os.environ.get(name, getattr(ctx.attr, "environ", {}).get(name, "")).strip()

def is_remote(ctx):
    """Returns whether the rule is the one behind remote_rocm_configure."""
    return hasattr(ctx.attr, "_remote")

def is_rocm_enabled(ctx):
    """Returns whether the enabled attribute or TF_NEED_ROCM turns ROCm on. Outside Linux that also takes TF_ROCM_CONFIG_REPO."""
    return (ctx.os.name == "linux" or getenv(ctx, "TF_ROCM_CONFIG_REPO") != "") and (ctx.attr.enabled or getenv(ctx, "TF_NEED_ROCM") == "1")

def watched_path(ctx, label):
    """Returns the path of a file, and makes Bazel run the rule again when the file changes.

    Bazel may restart the rule when it resolves a label for the first time, so call this before any slow work.

    Args:
      ctx: the repository context.
      label: the file.

    Returns:
      The path.
    """
    path = ctx.path(label)  # Up to Bazel 7, this alone watches the file.
    if hasattr(ctx, "watch"):
        ctx.watch(path)
    return path

def repository_root(ctx, label):
    """Returns the root directory of the repository that holds a file.

    Args:
      ctx: the repository context.
      label: the file.

    Returns:
      The path.
    """
    path = ctx.path(label)
    for _ in "{}/{}".format(label.package, label.name).strip("/").split("/"):
        path = path.dirname
    return path

def workspace_path(ctx, path):
    """Resolves a path that the user gave, which is absolute or relative to the main workspace."""
    return ctx.path(path if path.startswith("/") else "{}/{}".format(ctx.workspace_root, path))

def write_file(ctx, name, text, executable = False):
    """Writes exactly the bytes of a string. By default an older Bazel would encode them as UTF-8 a second time."""
    ctx.file(name, text, executable = executable, legacy_utf8 = False)

def fail_with_report(report):
    """Fails with text of "error:" and "fix:" lines, set apart from Bazel's stack trace."""
    fail("ROCm cannot be configured.\n\n" + report.rstrip() + "\n\n")

def fail_to_configure(problem, fix):
    """Fails with one problem and its fix."""
    fail_with_report("error: {}\n  fix: {}".format(problem, fix.replace("\n", "\n       ")))
