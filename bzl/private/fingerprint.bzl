"""Makes files that are not declared inputs, such as a local clang and the system headers, part of the keys of actions.

The driver hashes those files into one small file, the fingerprint, which every compile has as an input.
It also fills an output directory with symbolic links to them. In every build Bazel checks its
outputs, and follows such links, so it runs the action again when one of the files changes.

They cannot be ordinary inputs. The list is known only after the compilers have run, and a sandbox
with a link to each file would cost more than a small compile.
"""

load("@local_config_rocm_hub//:bazel.bzl", "FOLLOWS_DIRECTORY_LINKS")

visibility("private")

def declare_fingerprint(ctx, driver, subject, arguments, inputs, message):
    """Declares the action that makes a fingerprint.

    Args:
      ctx: the rule context.
      driver: the driver's File.
      subject: "toolkit" for ROCm's clang and bitcode, or "system" for the host compiler and its headers.
      arguments: further arguments of the driver.
      inputs: a depset of the files that the driver needs to run the compilers.
      message: the progress message.

    Returns:
      The fingerprint's File.
    """
    fingerprint = ctx.actions.declare_file(ctx.label.name + "/fingerprint.json")
    links = ctx.actions.declare_directory(ctx.label.name + "/links")
    if FOLLOWS_DIRECTORY_LINKS:
        arguments = ["--hip-link-directories=1"] + arguments
    ctx.actions.run(
        arguments = ["--hip-step={}-fingerprint".format(subject), "--hip-output=" + fingerprint.path, "--hip-links=" + links.path] + arguments,
        executable = driver,
        execution_requirements = {"no-cache": "1"},  # The key of this action lacks the hashed files, so a cached result could be stale.
        inputs = inputs,
        mnemonic = "HipFingerprint",
        outputs = [fingerprint, links],
        progress_message = message,
        use_default_shell_env = True,
    )
    return fingerprint

def _toolkit_fingerprint_impl(ctx):
    fingerprint = declare_fingerprint(ctx, ctx.file.driver, "toolkit", [], depset(ctx.files.files), "Hashing clang and the device libraries")
    return [DefaultInfo(files = depset([fingerprint]))]

toolkit_fingerprint = rule(
    implementation = _toolkit_fingerprint_impl,
    doc = "A file that changes whenever clang, its libraries and headers, or the bitcode do.",
    attrs = {
        "driver": attr.label(allow_single_file = True, doc = "rocm_config, under the driver's name."),
        "files": attr.label_list(allow_files = True, doc = "The driver's settings, and the files of a pinned toolkit."),
        "_use_auto_exec_groups": attr.bool(default = False),
    },
)
