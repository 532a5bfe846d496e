"""The aspect behind compile_commands.json. It writes a record of each target's compile commands, which rocm_config's editor package reads."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/names.bzl", "repository_of")
load(":private/tables.bzl", "STANDALONE_HEADER_EXTENSIONS")

visibility("private")

_CompileCommandsInfo = provider(
    "The records of a target and its dependencies.",
    fields = {
        "files": "A depset of the records, and of the files that their commands read.",
        "headers_without_command": "A depset of the headers of libraries that compile nothing. They take the command of a dependent.",
    },
)

_DEPENDENCY_ATTRS = ["data", "deps", "dynamic_deps", "implementation_deps", "library", "program", "roots"]

# These actions have a HIP source's options.
_HIP_MNEMONICS = ["HipCompile", "HipPlan"]

def _is_standalone_header(file):
    return "." + file.extension in STANDALONE_HEADER_EXTENSIONS

def _attribute_values(attributes, names):
    values = [getattr(attributes, name, []) for name in names]
    return [element for value in values for element in (value if type(value) == "list" else [value])]

def _generated_inputs(actions):
    """Returns the generated files that the actions read. Of the HIP rules' own outputs, under _hip, an editor needs only the translated options."""
    inputs = depset(transitive = [action.inputs for action in actions]).to_list()
    return [file for file in inputs if not file.is_source and ("/_hip/" not in file.path or file.basename == "options.json")]

def _compile_commands_impl(target, ctx):
    dep_infos = [
        dep[_CompileCommandsInfo]
        for dep in _attribute_values(ctx.rule.attr, _DEPENDENCY_ATTRS)
        if type(dep) == "Target" and _CompileCommandsInfo in dep
    ]
    hip_actions = [action for action in target.actions if action.mnemonic in _HIP_MNEMONICS]
    commands = [action.argv for action in hip_actions + [action for action in target.actions if action.mnemonic == "CppCompile"]]
    sources = _attribute_values(ctx.rule.files, ["hdrs", "precompiled_header", "srcs"]) if commands or cc.info in target else []
    sources += [file for file in _attribute_values(ctx.rule.files, ["additional_compiler_inputs"]) if _is_standalone_header(file)]
    headers = [file.path for file in sources if file.is_source and _is_standalone_header(file)]
    files, headers_without_command = [info.files for info in dep_infos], [info.headers_without_command for info in dep_infos]
    generated = _generated_inputs(hip_actions) + [file for file in sources if not file.is_source and file.extension not in ["a", "lo", "o", "so"]]
    if commands:
        record = ctx.actions.declare_file("_hip/{}/record.compile_commands".format(ctx.label.name))
        ctx.actions.write(
            record,
            json.encode({"borrowed_headers": depset(transitive = headers_without_command).to_list(), "commands": commands, "headers": headers}),
        )
        generated, headers, headers_without_command = generated + [record], [], []
    files = depset(generated if commands else [], transitive = files)
    if cc.info in target:  # Any dependent may read the target's generated headers.
        files = depset(transitive = [files, target[cc.info].compilation_context.headers])

    # Another repository's sources are listed only if a target pattern names them.
    if repository_of(ctx.label):
        info = _CompileCommandsInfo(files = target[cc.info].compilation_context.headers if cc.info in target else depset(), headers_without_command = depset())
    else:
        info = _CompileCommandsInfo(files = files, headers_without_command = depset(headers, transitive = headers_without_command))
    return [info, OutputGroupInfo(rocm_compile_commands = files)]

compile_commands_aspect = aspect(implementation = _compile_commands_impl, attr_aspects = _DEPENDENCY_ATTRS)
