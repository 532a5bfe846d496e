"""Explains the failure of a rocm_library that would reach a plain gcc or clang, which only says that it does not know "-x rocm"."""

load(":private/messages.bzl", "declare_failing_action")

visibility("private")

_CC_TOOLCHAIN_TYPE = Label("@bazel_tools//tools/cpp:toolchain_type")

_MESSAGE = """error: rocm_library compiles with "-x rocm", and the C++ toolchain that Bazel chose is {compiler}, which does not know that language.
    Where toolchain resolution is on, as it is from Bazel 7, --crosstool_top has no effect.
  fix: add this line to .bazelrc, with aarch64 for x86_64 on Arm:
       build --extra_toolchains=@{repository}//crosstool:toolchain-linux-x86_64
"""

def _is_plain_compiler(path):
    """Returns whether a compiler is certainly no wrapper. Other projects have wrappers that accept "-x rocm" too."""
    name = path.rpartition("/")[2].rstrip("0123456789.").removesuffix("-").rpartition("-")[2]
    return path.startswith("/") and name in ["c++", "cc", "clang", "clang++", "g++", "gcc"]

def _crosstool_check_impl(ctx):
    toolchain = ctx.toolchains[_CC_TOOLCHAIN_TYPE]
    if not hasattr(toolchain, "cc_provider_in_toolchain") or not _is_plain_compiler(toolchain.cc.compiler_executable):
        return []

    # The output is a header, because every compile waits for the headers of its dependencies.
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    declare_failing_action(
        ctx,
        header,
        _MESSAGE.format(compiler = toolchain.cc.compiler_executable, repository = ctx.attr.repository),
        mnemonic = "RocmCheckToolchain",
        progress_message = "Checking the C++ toolchain of rocm_library",
    )
    return [DefaultInfo(files = depset([header]))]

crosstool_check = rule(
    implementation = _crosstool_check_impl,
    attrs = {"repository": attr.string(doc = "The toolkit's repository, as users name it."), "_use_auto_exec_groups": attr.bool(default = False)},
    toolchains = [config_common.toolchain_type(_CC_TOOLCHAIN_TYPE, mandatory = False)],
)
