"""Parts of the shell scripts that start a program from the runfiles."""

# The first lines of such a script.
FIND_RUNFILES = [
    "#!/bin/sh",
    "runfiles=$0.runfiles",
    "[ -d \"$runfiles\" ] || runfiles=${TEST_SRCDIR:-$RUNFILES_DIR}",
]

def quoted(text):
    """Returns a word of a script that stands for exactly that text."""
    return "'" + text.replace("'", "'\\''") + "'"

def in_runfiles(ctx, path):
    """Returns a word of a script for a short path, or for an absolute one on an executor."""
    return quoted(path) if path.startswith("/") else "\"$runfiles\"/" + quoted(ctx.workspace_name + "/" + path)
