"""Runs rocm_config from a repository rule, and reads its reply."""

load(":private/context.bzl", "default_sibling", "refuse", "watched")
load(":private/inputs.bzl", "VARIABLES")
load(":private/tool.bzl", "TOOL", "TOOL_STAMP")

_SCHEMA = 1
_START = "{\"schema\":"

def tool_path(ctx, suffix = ""):
    """Returns the path of the binary. A named toolkit uses that of the default one, so that it is built once."""
    return ctx.path("{}/{}".format(watched(ctx, default_sibling(ctx, "_tool", TOOL_STAMP, suffix)).dirname, TOOL))

def _escape(text):
    """Escapes what is not plain ASCII, as Go does. Without a Latin-1 locale, Bazel up to 7 hands a program "?" for each such byte."""
    return "".join([byte if byte >= " " and byte <= "~" and byte not in "\\\"" else "\\x" + ("0%x" % hash(byte))[-2:] for byte in text.elems()])

def run_tool(ctx, tool, arguments):
    """Runs the binary on this machine, in the workspace, and returns the result of ctx.execute."""
    values = {name: ctx.os.environ.get(name, "") for name in VARIABLES}
    arguments = arguments + ["--setenv={}={}".format(name, value) for name, value in values.items() if _escape(value) != value]
    return ctx.execute([tool, "--escaped"] + [_escape(argument) for argument in arguments], working_directory = str(ctx.workspace_root))

def check_reply(reply, source, output = ""):
    """Stops on a reply that is a failure, or is of another release.

    Args:
      reply: the decoded reply.
      source: what gave it, for the message.
      output: all that it printed.
    """
    if reply.get("schema") != _SCHEMA:
        refuse("error: {} gave no reply that these rules can read\n{}\n  fix: use the rocm_config of the same release as the rules, built for that machine's CPU".format(
            source,
            output[:2000].strip(),
        ))
    if reply.get("error"):
        refuse(reply["error"])

def parse_reply(tool, result):
    """Returns the reply in the result of ctx.execute, or stops.

    Args:
      tool: the binary, for messages.
      result: that result.

    Returns:
      The decoded reply.
    """
    start = result.stdout.find(_START)  # an executor may mix other text into the output
    reply = json.decode(result.stdout[start:].partition("\n")[0]) if start >= 0 else {}
    check_reply(reply, "{} (exit status {})".format(tool, result.return_code), result.stdout + result.stderr)
    return reply
