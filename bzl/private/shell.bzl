"""Pieces of the shell scripts that start a program from the runfiles."""

visibility("private")

# The first lines of such a script. They set $runfiles.
SCRIPT_PROLOGUE = [
    "#!/bin/sh",
    "runfiles=$0.runfiles",
    "[ -d \"$runfiles\" ] || runfiles=${TEST_SRCDIR:-$RUNFILES_DIR}",
]

def shell_quote(text):
    """Quotes text as one shell word."""
    return "'" + text.replace("'", "'\\''") + "'"

def runfiles_path(ctx, path):
    """Returns a shell word for the file at a short_path. An absolute path, as on a remote executor, is kept."""
    return shell_quote(path) if path.startswith("/") else "\"$runfiles\"/" + shell_quote(ctx.workspace_name + "/" + path)
