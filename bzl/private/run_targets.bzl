"""The rules of the targets that run rocm_config under "bazel run"."""

load(":private/flags.bzl", "FlagInfo")
load(":private/names.bzl", "hub_label")
load(":private/shell.bzl", "SCRIPT_PROLOGUE", "runfiles_path", "shell_quote")

visibility("private")

def _launcher_providers(ctx, arguments):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    command = [runfiles_path(ctx, ctx.file._binary.short_path)] + [shell_quote(argument) for argument in arguments]
    lines = SCRIPT_PROLOGUE + [
        "case $runfiles in /*) ;; *) runfiles=$PWD/$runfiles ;; esac",
        "cd \"${BUILD_WORKING_DIRECTORY:-.}\" && exec " + " ".join(command) + " \"$@\"",
    ]
    ctx.actions.write(script, "\n".join(lines) + "\n", is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([ctx.file._binary]))]

_BINARY_ATTR = {"_binary": attr.label(default = hub_label("hub_binary"), allow_single_file = True)}

def _rocm_config_impl(ctx):
    return _launcher_providers(ctx, [])

rocm_config = rule(
    implementation = _rocm_config_impl,
    doc = "Runs rocm_config in the directory from which Bazel was called.",
    attrs = _BINARY_ATTR,
    executable = True,
)

def _compile_commands_impl(ctx):
    # The command runs a second Bazel command, which does not inherit this one's options. So the options that a rule can see are passed on.
    options = [] if ctx.var["COMPILATION_MODE"] == "fastbuild" else ["--compilation_mode=" + ctx.var["COMPILATION_MODE"]]
    for flag, default in ctx.attr.flags.items():
        setting = flag[FlagInfo].value
        values = setting if type(setting) == "list" else [setting]
        options += ["--{}={}".format(flag.label, value) for value in values if str(value) != default]
    return _launcher_providers(
        ctx,
        ["compile-commands", "--aspect={}%compile_commands_aspect".format(Label(":private/hip/compile_commands.bzl")), "--"] + options,
    )

compile_commands = rule(
    implementation = _compile_commands_impl,
    doc = "Writes compile_commands.json for the patterns that it is given.",
    attrs = _BINARY_ATTR | {"flags": attr.label_keyed_string_dict(providers = [FlagInfo], doc = "The flags to pass on, each with its default as a string.")},
    executable = True,
)
