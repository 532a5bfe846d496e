"""layering_check for HIP sources. Bazel's own module maps are private to its C++ rules, so this writes one."""

visibility("private")

def _header_line(file):
    return "  textual header \"{}\"".format(file.path.replace("\\", "\\\\").replace("\"", "\\\""))

def layering_check(ctx, output_dir, context, dep_contexts, runtime_context):
    """Writes the module map that makes clang reject a header of an indirect dependency.

    Args:
      ctx: the rule context.
      output_dir: the directory of the compilation's outputs.
      context: the rule's CcCompilationContext.
      dep_contexts: that of each direct dependency.
      runtime_context: that of the HIP runtime, all of whose headers a HIP source may include.

    Returns:
      A pair: the module map's File, and the options that make clang use it.
    """
    direct = [header for dep_context in dep_contexts for header in dep_context.direct_public_headers + dep_context.direct_textual_headers]
    lines = ctx.actions.args().set_param_file_format("multiline")
    for module, headers, uses in [
        (str(ctx.label), context.direct_headers + context.direct_textual_headers, ["  use direct_deps"]),
        ("direct_deps", depset(direct, transitive = [runtime_context.headers]), []),
        ("indirect_deps", context.headers, []),
    ]:
        lines.add("module \"{}\" {{".format(module)).add_all(headers, map_each = _header_line, expand_directories = False).add_all(uses).add("}")
    module_map = ctx.actions.declare_file(output_dir + "/layering.cppmap")
    ctx.actions.write(module_map, lines)
    return module_map, [
        "-fmodule-name={}".format(ctx.label),
        "-fmodule-map-file=" + module_map.path,
        "-fmodules-decluse",
        "-Xclang",
        "-fmodule-map-file-home-is-cwd",
    ]
