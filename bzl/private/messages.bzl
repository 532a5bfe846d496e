"""The error messages of the rules, in the form of rocm_config's: an "error:" line and a "fix:" line."""

load(":private/names.bzl", "repository_of")

visibility("private")

def display_label(label):
    """Returns a label as a user would type it in the main repository."""
    return str(label) if repository_of(label) else str(label).lstrip("@")

def user_label(ctx):
    """Returns the label that the user wrote. For the library inside a hip_binary or a hip_test, that is the macro's."""
    return display_label(ctx.label).rpartition(":")[0] + ":" + (getattr(ctx.attr, "part_of", "") or ctx.label.name)

def fail_with_fix(problem, fix):
    """Fails the analysis. Blank lines set the message apart from the stack trace that Bazel prints before it."""
    fail("\n\nerror: {}\n  fix: {}\n\n".format(problem, fix))

def fail_for_target(ctx, problem, fix):
    """Fails the analysis with a message that starts with the target's label."""
    fail_with_fix("{}: {}".format(user_label(ctx), problem), fix)

def declare_failing_action(ctx, output, message, **kwargs):
    """Declares an action that prints a message and fails.

    Unlike a failed analysis, that leaves queries working, and every build that does not need the output.

    Args:
      ctx: the rule context.
      output: the file that can never be built.
      message: the text to print.
      **kwargs: the mnemonic and the progress_message.
    """
    ctx.actions.run_shell(arguments = [message], command = "printf %s \"$1\" >&2; exit 1", outputs = [output], **kwargs)
