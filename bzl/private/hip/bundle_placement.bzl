"""Places .hip_fatbin after .bss. Between .text and .data, more than 2 GiB of device code would overflow the relocations of host code.

bfd and lld need a linker script for that. gold cannot read the script, and follows the section's flag SHF_X86_64_LARGE instead.
A rule cannot know which linker the final link will use, so the options let the linker choose: bfd and lld take "-L=DIR" for a directory
below the sysroot, and find the script there. gold does not, and finds an empty script of the same name in the next directory.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")

visibility("private")

_SCRIPT = "hip_fatbin.lds"

def _configured_linker(ctx, cc_kwargs):
    """Returns the last -fuse-ld of the C++ toolchain and of --linkopt, or ""."""
    features = cc_kwargs["feature_configuration"]
    variables = cc.common.create_link_variables(cc_toolchain = cc_kwargs["cc_toolchain"], feature_configuration = features)
    words = cc.common.get_memory_inefficient_command_line(action_name = "c++-link-executable", feature_configuration = features, variables = variables)
    return ([""] + [word for word in words + ctx.fragments.cpp.linkopts if word.startswith(("-fuse-ld=", "--ld-path="))])[-1]

def has_linker_script(linkopts):
    """Returns whether some options lay the program out themselves. bfd could then insert no section."""
    return any([word.startswith(("-T", "--script")) for option in linkopts for word in option.split(",")])

def bundle_placement(ctx, cc_kwargs):
    """Writes the scripts.

    Args:
      ctx: the rule context.
      cc_kwargs: the result of find_cc_toolchain.

    Returns:
      A struct of `linkopts` and their `inputs`. A link must get them only once.
    """
    linker = _configured_linker(ctx, cc_kwargs)
    if "hip_bundles_last" in ctx.disabled_features or "mold" in linker or has_linker_script(ctx.fragments.cpp.linkopts):
        return struct(inputs = [], linkopts = [])
    script, empty = [ctx.actions.declare_file("/".join([ctx.label.name, directory, _SCRIPT])) for directory in ["insert", "empty"]]
    ctx.actions.write(script, "SECTIONS { .hip_fatbin : { *(.hip_fatbin) } } INSERT AFTER .bss;\n")
    ctx.actions.write(empty, "/* gold needs no script. */\n")
    is_below_sysroot = not cc_kwargs["cc_toolchain"].sysroot or not linker.endswith(("bfd", "lld"))
    option = "-Wl,-L{}{},-L{},-T,{}".format("=" if is_below_sysroot else "", script.dirname, empty.dirname, _SCRIPT)
    return struct(inputs = [script, empty], linkopts = [option])
