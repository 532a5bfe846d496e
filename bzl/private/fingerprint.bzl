"""Puts files that Bazel does not know, such as a local clang and the system headers, into the keys of actions.

The driver hashes them into one small file, which the compiles have as an input. It also fills a
directory with a link to each. Bazel looks at its outputs through such links in every build, so it
runs the action again when one of the files changes. Which files they are is known only once the
compilers have been asked, and a sandbox with a link to each would cost more than a small compile.
"""

def fingerprint_action(ctx, driver, subject, arguments, inputs, message):
    """Declares the action.

    Args:
      ctx: the rule's context.
      driver: the driver.
      subject: "toolkit" or "system".
      arguments: more arguments of the driver.
      inputs: a depset of what it needs to ask the compilers.
      message: the progress message.

    Returns:
      The file.
    """
    fingerprint = ctx.actions.declare_file(ctx.label.name + "/fingerprint.json")
    links = ctx.actions.declare_directory(ctx.label.name + "/links")
    ctx.actions.run(
        arguments = ["--hip-step={}-fingerprint".format(subject), "--hip-output=" + fingerprint.path, "--hip-links=" + links.path] + arguments,
        executable = driver,
        execution_requirements = {"no-cache": "1"},  # its own key cannot hold the files
        inputs = inputs,
        mnemonic = "HipFingerprint",
        outputs = [fingerprint, links],
        progress_message = message,
        use_default_shell_env = True,
    )
    return fingerprint

def _toolkit_fingerprint_impl(ctx):
    fingerprint = fingerprint_action(ctx, ctx.file.driver, "toolkit", [], depset(ctx.files.files), "Hashing clang and the device libraries")
    return [DefaultInfo(files = depset([fingerprint]))]

toolkit_fingerprint = rule(
    implementation = _toolkit_fingerprint_impl,
    doc = "A file that changes whenever clang, its libraries and headers, or the bitcode do.",
    attrs = {
        "driver": attr.label(allow_single_file = True),
        "files": attr.label_list(allow_files = True),
        "_use_auto_exec_groups": attr.bool(default = False),
    },
)
