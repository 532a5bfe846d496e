"""C++ toolchains for the tests, around compilers of this machine."""

load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")
load("@rules_cc//cc:defs.bzl", "cc_toolchain")

_COMPILE = ["c++-compile", "c-compile"]
_LINK = ["c++-link-dynamic-library", "c++-link-executable", "c++-link-nodeps-dynamic-library"]

def _flags(actions, flags, **group):
    return [flag_set(actions = actions, flag_groups = [flag_group(flags = flags, **group)])] if flags else []

def _config_impl(ctx):
    module_flags = ["-fmodule-name=%{module_name}", "-fmodule-map-file=%{module_map_file}", "-fmodules-strict-decluse", "-Wprivate-header"]
    layering = _flags(_COMPILE, module_flags, expand_if_available = "module_name") + _flags(
        _COMPILE,
        ["-fmodule-map-file=%{dependent_module_map_files}"],
        expand_if_available = "dependent_module_map_files",
        iterate_over = "dependent_module_map_files",
    )
    features = [feature(name = name, enabled = True) for name in ["module_maps", "supports_dynamic_linker", "supports_pic"]] + [
        feature(name = "defaults", enabled = True, flag_sets = _flags(_COMPILE, ctx.attr.compile_flags)),
        feature(name = "layering_check", flag_sets = layering),
        feature(name = "libraries", enabled = True, flag_sets = _flags(_LINK, ["-lstdc++", "-lm"])),
    ] + [feature(name = name, flag_sets = _flags(_COMPILE, flags)) for name, flags in ctx.attr.settings.items()]
    tools = {name: "/usr/bin/" + name for name in ["ar", "cpp", "gcov", "ld", "nm", "objdump", "strip"]} | ctx.attr.tools

    # buildifier: disable=native-cc-common
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        abi_libc_version = "local",
        abi_version = "local",
        builtin_sysroot = ctx.attr.sysroot or None,
        compiler = "compiler",
        cxx_builtin_include_directories = ["/usr"] + ctx.attr.include_dirs,
        features = features,
        host_system_name = "local",
        target_cpu = "local",
        target_libc = "local",
        target_system_name = "local",
        tool_paths = [tool_path(name = name, path = path) for name, path in tools.items()],
        toolchain_identifier = ctx.label.name,
    )

_config = rule(
    implementation = _config_impl,
    attrs = {
        "compile_flags": attr.string_list(),
        "include_dirs": attr.string_list(),
        "settings": attr.string_list_dict(doc = "Features, each with its compile flags."),
        "sysroot": attr.string(),
        "tools": attr.string_dict(),
    },
)

def test_toolchain(name, files = [], cpu = None, system_module_map = None, **kwargs):
    """Declares a toolchain for --extra_toolchains.

    Args:
      name: its name.
      files: its inputs.
      cpu: the constraint of its target, if that is not any.
      system_module_map: the module map of its own headers, which layering_check needs.
      **kwargs: the attributes of its configuration.
    """
    _config(name = name + "_config", **kwargs)
    native.filegroup(name = name + "_files", srcs = files)
    cc_toolchain(
        name = name + "_toolchain",
        module_map = system_module_map,
        toolchain_config = name + "_config",
        **{kind + "_files": name + "_files" for kind in ["all", "compiler", "dwp", "linker", "objcopy", "strip"]}
    )
    native.toolchain(
        name = name,
        target_compatible_with = [cpu] if cpu else [],
        toolchain = name + "_toolchain",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
