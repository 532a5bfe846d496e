"""Runs rocm_config from a repository rule, and reads the line of JSON that it replies with."""

load(":private/repositories/binary.bzl", "BINARY_FILE", "BINARY_STAMP_FILE")
load(":private/repositories/context.bzl", "fail_to_configure", "fail_with_report", "watched_path")
load(":private/repositories/siblings.bzl", "BINARY_SUFFIX", "shared_sibling_file")
load(":private/tables.bzl", "REPLY_LAYOUT", "VARIABLES")

visibility("private")

_SCHEMA_VERSION = 1
_REPLY_PREFIX = "{\"schema\":"

def binary_path(ctx):
    """Fetches rocm_config and returns its path. All toolkits use the default toolkit's, so it is built once."""
    return ctx.path("{}/{}".format(watched_path(ctx, shared_sibling_file(ctx, BINARY_SUFFIX, BINARY_STAMP_FILE)).dirname, BINARY_FILE))

def _escape(text):
    """Writes each byte that is not plain ASCII as a Go escape. Without a Latin-1 locale, Bazel up to 7 would pass "?" for it."""

    # The hash of a string of one byte is that byte's value.
    return "".join([byte if byte >= " " and byte <= "~" and byte not in "\\\"" else "\\x" + ("0%x" % hash(byte))[-2:] for byte in text.elems()])

def run_binary(ctx, binary, arguments):
    """Runs rocm_config on this machine, in the workspace's directory, and returns the result of ctx.execute."""
    values = {name: ctx.os.environ.get(name, "") for name in VARIABLES}
    arguments = arguments + ["--setenv={}={}".format(name, value) for name, value in values.items() if _escape(value) != value]
    return ctx.execute([binary, "--escaped"] + [_escape(argument) for argument in arguments], working_directory = str(ctx.workspace_root))

def check_reply(reply, source, output = ""):
    """Fails if a reply reports an error, or has a schema that these rules cannot read.

    Args:
      reply: the decoded reply.
      source: the program or repository that gave it, for the message.
      output: all that the program printed.
    """
    if reply.get("schema") != _SCHEMA_VERSION:
        fail_to_configure(
            "{} gave no reply that these rules can read\n{}".format(source, output[:2000].strip()),
            "use the rocm_config of the same release as the rules, built for that machine's CPU",
        )
    if reply.get("layout") != REPLY_LAYOUT:
        fail_to_configure(
            "{} is of another release than these rules".format(source),
            "use the rocm_config of the rules' own release, or let the rules build it: unset ROCM_CONFIG_BIN and the binary attribute",
        )
    if reply.get("error"):
        fail_with_report(reply["error"])

def parse_reply(binary, result):
    """Decodes and checks the reply in rocm_config's output.

    Args:
      binary: the path of rocm_config, for messages.
      result: the result of ctx.execute.

    Returns:
      The reply, as a dict.
    """
    start = result.stdout.find(_REPLY_PREFIX)  # A remote executor may mix other text into the output.
    reply = json.decode(result.stdout[start:].partition("\n")[0]) if start >= 0 else {}
    check_reply(reply, "{} (exit status {})".format(binary, result.return_code), result.stdout + result.stderr)
    return reply
