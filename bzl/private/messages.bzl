"""Words the messages of the HIP rules."""

def display_label(label):
    """Returns a label as a user would type it in the main repository."""
    return str(label) if label.workspace_name else str(label).lstrip("@")

def owner(ctx):
    """Returns the target that the user declared, which for a part of a hip_binary or a hip_test is not the rule's own."""
    return display_label(ctx.label.relative(":" + (getattr(ctx.attr, "part_of", "") or ctx.label.name)))

def refuse(problem, cure):
    """Stops. Bazel prints a stack before any failure of Starlark, so the message has lines of its own."""
    fail("\n\nerror: {}\n  fix: {}\n\n".format(problem, cure))

def refuse_target(ctx, problem, cure):
    """Stops, and names the target."""
    refuse("{}: {}".format(owner(ctx), problem), cure)
