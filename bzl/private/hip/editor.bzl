"""Collects how each source is compiled, for compile_commands.json. Package editor of rocm_config reads the records."""

load("@local_config_rocm_hub//:cc.bzl", "cc")

_EditorInfo = provider(
    "What the editor needs of a target and its dependencies.",
    fields = {
        "files": "A depset of the records, and of the files that their commands read.",
        "unclaimed_headers": "A depset of the headers of libraries that compile nothing. They take the command of a dependent.",
    },
)

_ATTRIBUTES = ["data", "deps", "dynamic_deps", "implementation_deps", "library", "program", "roots"]

# The actions whose command shows a source as its host's pass sees it.
_HIP_COMPILES = ["HipCompile", "HipHostCompile"]

# Others, such as .inc, are not meant to be read alone.
_HEADERS = ["cuh", "h", "h++", "hh", "hpp", "hxx"]

def _values(attributes, names):
    values = [getattr(attributes, name, []) for name in names]
    return [each for value in values for each in (value if type(value) == "list" else [value])]

def _generated_inputs(actions):
    """Leaves out what a compile of the HIP rules makes, all of which is under _hip."""
    inputs = depset(transitive = [action.inputs for action in actions]).to_list()
    return [file for file in inputs if not file.is_source and ("/_hip/" not in file.path or file.basename == "options.json")]

def _compile_commands_impl(target, ctx):
    below = [dep[_EditorInfo] for dep in _values(ctx.rule.attr, _ATTRIBUTES) if type(dep) == "Target" and _EditorInfo in dep]
    hip_actions = [action for action in target.actions if action.mnemonic in _HIP_COMPILES]
    commands = [action.argv for action in hip_actions + [action for action in target.actions if action.mnemonic == "CppCompile"]]
    sources = _values(ctx.rule.files, ["hdrs", "precompiled_header", "srcs"]) if commands or cc.info in target else []
    sources += [file for file in _values(ctx.rule.files, ["additional_compiler_inputs"]) if file.extension in _HEADERS]
    headers = [file.path for file in sources if file.is_source and file.extension in _HEADERS]
    files, unclaimed = [info.files for info in below], [info.unclaimed_headers for info in below]
    generated = _generated_inputs(hip_actions) + [file for file in sources if not file.is_source and file.extension not in ["a", "lo", "o", "so"]]
    if commands:
        record = ctx.actions.declare_file("_hip/{}/record.compile_commands".format(ctx.label.name))
        ctx.actions.write(record, json.encode({"borrowed_headers": depset(transitive = unclaimed).to_list(), "commands": commands, "headers": headers}))
        generated, headers, unclaimed = generated + [record], [], []
    files = depset(generated if commands else [], transitive = files)
    if cc.info in target:  # a dependent may read its generated headers, wherever it is
        files = depset(transitive = [files, target[cc.info].compilation_context.headers])

    # Another repository's sources are listed only where a pattern names them.
    if ctx.label.workspace_name:
        info = _EditorInfo(files = target[cc.info].compilation_context.headers if cc.info in target else depset(), unclaimed_headers = depset())
    else:
        info = _EditorInfo(files = files, unclaimed_headers = depset(headers, transitive = unclaimed))
    return [info, OutputGroupInfo(rocm_compile_commands = files)]

compile_commands = aspect(implementation = _compile_commands_impl, attr_aspects = _ATTRIBUTES)
