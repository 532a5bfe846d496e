"""Stops a rocm_library that would reach a plain gcc or clang, whose own message names no cure."""

_CC_TOOLCHAIN = Label("@bazel_tools//tools/cpp:toolchain_type")

_MESSAGE = """error: rocm_library compiles with "-x rocm", and the C++ toolchain that Bazel chose is {compiler}, which does not know that language.
    Where toolchain resolution is on, as it is from Bazel 7, --crosstool_top has no effect.
  fix: add this line to .bazelrc, with aarch64 for x86_64 on Arm:
       build --extra_toolchains=@{repository}//crosstool:toolchain-linux-x86_64
"""

def _is_plain_compiler(path):
    """Other projects have wrappers that take "-x rocm" too, so only a compiler of the machine under its own name is known not to."""
    name = path.rpartition("/")[2].rstrip("0123456789.").removesuffix("-").rpartition("-")[2]
    return path.startswith("/") and name in ["c++", "cc", "clang", "clang++", "g++", "gcc"]

def _crosstool_check_impl(ctx):
    toolchain = ctx.toolchains[_CC_TOOLCHAIN]
    if not hasattr(toolchain, "cc_provider_in_toolchain") or not _is_plain_compiler(toolchain.cc.compiler_executable):
        return []

    # An action fails, and not the analysis, so that queries still work. Every compile waits for its headers.
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    ctx.actions.run_shell(
        arguments = [_MESSAGE.format(compiler = toolchain.cc.compiler_executable, repository = ctx.attr.repository)],
        command = "printf %s \"$1\" >&2; exit 1",
        mnemonic = "RocmCheckToolchain",
        outputs = [header],
        progress_message = "Checking the C++ toolchain of rocm_library",
    )
    return [DefaultInfo(files = depset([header]))]

crosstool_check = rule(
    implementation = _crosstool_check_impl,
    attrs = {"repository": attr.string(doc = "The toolkit's repository, as users name it."), "_use_auto_exec_groups": attr.bool(default = False)},
    toolchains = [config_common.toolchain_type(_CC_TOOLCHAIN, mandatory = False)],
)
