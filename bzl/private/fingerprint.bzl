"""Makes files that are not declared inputs, such as a local clang and the system headers, part of the keys of actions.

An action hashes those files into one small file, the fingerprint, which every compile has as an input.
It also fills an output directory with symbolic links to them. In every build Bazel checks its
outputs, and follows such links, so it runs the action again when one of the files changes.

They cannot be ordinary inputs. The list is known only after the compilers have run, and a sandbox
with a link to each file would cost more than a small compile.
"""

load("@local_config_rocm_hub//:bazel.bzl", "FOLLOWS_DIRECTORY_LINKS")
load(":private/actions/configuration.bzl", "hash_files")

visibility("private")

def declare_fingerprint(ctx, tools, subject, inputs, host = None):
    """Declares the action that makes a fingerprint.

    Args:
      ctx: the rule context.
      tools: as for hash_files.
      subject: as for hash_files.
      inputs: as for hash_files.
      host: as for hash_files.

    Returns:
      The fingerprint's File.
    """
    fingerprint = ctx.actions.declare_file(ctx.label.name + "/fingerprint.json")
    links = ctx.actions.declare_directory(ctx.label.name + "/links")
    hash_files(ctx.actions, tools, subject, fingerprint, links, inputs, FOLLOWS_DIRECTORY_LINKS, host)
    return fingerprint

def _fingerprint_impl(ctx):
    tools = struct(action = ctx.file.action, settings = ctx.file.settings)
    return [DefaultInfo(files = depset([declare_fingerprint(ctx, tools, ctx.attr.subject, depset(ctx.files.files))]))]

fingerprint = rule(
    implementation = _fingerprint_impl,
    doc = "A file that changes whenever a part of the toolkit does.",
    attrs = {
        "action": attr.label(allow_single_file = True, doc = "rocm_config, under the name of the actions' program."),
        "files": attr.label_list(allow_files = True, doc = "The files of a downloaded toolkit."),
        "settings": attr.label(allow_single_file = True, doc = "The toolkit's settings."),
        "subject": attr.string(doc = """"compiler" for clang, lld and their libraries; "toolkit" for the headers and the bitcode."""),
        "_use_auto_exec_groups": attr.bool(default = False),
    },
)
