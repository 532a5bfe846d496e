"""The targets that run rocm_config under `bazel run`."""

load(":private/flags.bzl", "FlagInfo")
load(":private/names.bzl", "in_hub")
load(":private/shell.bzl", "FIND_RUNFILES", "in_runfiles", "quoted")

def _launcher(ctx, arguments):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    command = [in_runfiles(ctx, ctx.file._binary.short_path)] + [quoted(argument) for argument in arguments]
    lines = FIND_RUNFILES + [
        "case $runfiles in /*) ;; *) runfiles=$PWD/$runfiles ;; esac",
        "cd \"${BUILD_WORKING_DIRECTORY:-.}\" && exec " + " ".join(command) + " \"$@\"",
    ]
    ctx.actions.write(script, "\n".join(lines) + "\n", is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([ctx.file._binary]))]

_BINARY = {"_binary": attr.label(default = in_hub("hub_binary"), allow_single_file = True)}

def _rocm_config_impl(ctx):
    return _launcher(ctx, [])

rocm_config = rule(
    implementation = _rocm_config_impl,
    doc = "Runs rocm_config in the directory from which Bazel was called.",
    attrs = _BINARY,
    executable = True,
)

def _compile_commands_impl(ctx):
    # The command runs Bazel again, which is not told the options of this run. These are the ones that a rule can see.
    options = [] if ctx.var["COMPILATION_MODE"] == "fastbuild" else ["--compilation_mode=" + ctx.var["COMPILATION_MODE"]]
    for flag in ctx.attr.flags:
        value = flag[FlagInfo].value
        options += ["--{}={}".format(flag.label, each) for each in (value if type(value) == "list" else [value]) if each != ctx.attr.flags[flag] and each != True]
    return _launcher(ctx, ["compile-commands", "--aspect={}%compile_commands".format(Label(":private/hip/editor.bzl")), "--"] + options)

compile_commands = rule(
    implementation = _compile_commands_impl,
    doc = "Writes compile_commands.json for the patterns that it is given.",
    attrs = _BINARY | {"flags": attr.label_keyed_string_dict(providers = [FlagInfo], doc = "The flags to pass on, each with its default.")},
    executable = True,
)
