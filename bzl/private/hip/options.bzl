"""Turns a hip_library's attributes into what its actions share."""

_MODE_FLAGS = {"dbg": ["-g"], "fastbuild": [], "opt": ["-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"]}

def expand(ctx, attribute):
    """Returns the words of an attribute, with variables and locations expanded as in cc_library."""
    located = [ctx.expand_location(text, ctx.attr.data) if "$(" in text else text for text in getattr(ctx.attr, attribute)]
    return [word for text in located for word in ctx.tokenize(ctx.expand_make_variables(attribute, text, {}))]

def include_dirs(ctx):
    """Returns the directories of the includes attribute, among the sources and among the outputs.

    Args:
      ctx: the rule's context.

    Returns:
      Paths in the execution root.
    """
    dirs = []
    for include in expand(ctx, "includes"):
        parts = [part for part in (ctx.label.workspace_root + "/" + ctx.label.package).split("/") if part]
        for part in include.split("/"):
            if include.startswith("/") or part == ".." and not parts:
                fail("includes: {} is outside the workspace".format(repr(include)))
            elif part == "..":
                parts.pop()
            elif part not in ["", "."]:
                parts.append(part)
        dirs += ["/".join(parts) or ".", "/".join([ctx.bin_dir.path] + parts)]
    return dirs

def _shared_with_cxx(ctx):
    """The macros and the dialect of --copt and --cxxopt: code that disagrees on them does not link properly."""
    options = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts
    return [option for option in options if option.startswith(("-D", "-U", "-std=")) and len(option) > 2]

def new_build(ctx, toolchain, context):
    """Returns what the steps need to know.

    Args:
      ctx: the rule's context.
      toolchain: the HIP toolchain.
      context: the compilation context of the rule and its deps.

    Returns:
      A struct, which steps.bzl reads.
    """
    copts = _MODE_FLAGS[ctx.var["COMPILATION_MODE"]] + _shared_with_cxx(ctx) + toolchain.copts + expand(ctx, "copts")
    device_copts = expand(ctx, "device_copts")
    for option in copts + device_copts:
        if option.startswith(("--offload-arch", "--amdgpu-target", "-fgpu-rdc")):
            fail("{} is among the options: use the {} attribute".format(option, "rdc" if "rdc" in option else "targets"))

    flags = ctx.actions.args().use_param_file("@%s").set_param_file_format("shell")
    flags.add_all(depset(transitive = [context.defines, context.local_defines]), format_each = "-D%s")
    flags.add_all(context.quote_includes, before_each = "-iquote")
    flags.add_all(context.includes, format_each = "-I%s")
    flags.add_all(depset(transitive = [context.system_includes, getattr(context, "external_includes", depset())]), before_each = "-isystem")
    flags.add_all([option for option in copts if option != "--offload-compress"] + (["-fgpu-rdc"] if ctx.attr.rdc else []))

    header_list = ctx.actions.declare_file("_hip/{}/headers.txt".format(ctx.label.name))
    ctx.actions.write(header_list, ctx.actions.args().set_param_file_format("multiline").add_all(context.headers))

    targets = toolchain.expand_targets(",".join(ctx.attr.targets), "targets") if ctx.attr.targets else toolchain.targets
    return struct(
        actions = ctx.actions,
        bundle_flags = ["--offload-compress"] if ctx.attr.compress or "--offload-compress" in copts else [],
        device_copts = device_copts,
        flags = flags,
        header_list = header_list,
        headers = context.headers,
        host_copts = expand(ctx, "host_copts"),
        label = ctx.label,
        optimization = [option for option in copts + device_copts if option.startswith("-O")],
        # With no target, the single call fails with the reason that there is none.
        splits = toolchain.splits and len(targets) > 0 and not [target for target in targets if target in toolchain.never_split],
        targets = targets,
        toolchain = toolchain,
    )
