"""The rules of the targets that carry the name of a hip_binary or a hip_test.

A cc_binary passes on none of the output groups of its deps. These rules wrap the linked program, and add the
library's output groups and HipInfo. The test rule can also start the program on GPUs of its own, or on the emulator.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/flags.bzl", "FlagInfo")
load(":private/hip/emulator.bzl", "EmulatorInfo", "write_launch_script")
load(":private/hip/gpu_launcher.bzl", "LAUNCHER_ATTRS", "declare_launcher")
load(":private/hip/providers.bzl", "HipInfo")
load(":private/names.bzl", "hub_label")

visibility("private")

# The runtime obeys these too, and the build does not read them.
_RUN_TIME_VARIABLES = ["CUDA_VISIBLE_DEVICES", "HSA_XNACK"]

def _output_groups(target):
    groups = target[OutputGroupInfo]
    return {name: groups[name] for name in groups if name != "_validation"}  # Bazel propagates that group by itself.

def _copy(ctx, source, output):
    """A link would lead into the output base, and tar would store it as it is."""
    ctx.actions.run_shell(
        arguments = [source.path, output.path],
        command = "cp -- \"$1\" \"$2\"",
        execution_requirements = {"no-cache": "1"},  # Copying is faster than a cache.
        inputs = [source],
        mnemonic = "HipCopy",
        outputs = [output],
        progress_message = "Copying %{output}",
        use_default_shell_env = True,
    )

def _executable_impl(ctx):
    program = ctx.attr.program
    executable = ctx.actions.declare_file(ctx.label.name)
    linked, runfiles = program[DefaultInfo].files_to_run.executable, program[DefaultInfo].default_runfiles
    hip_info = ctx.attr.library[HipInfo]
    target_lists, inherited = hip_info.target_lists.to_list() or [hip_info.targets], getattr(ctx.attr, "env_inherit", [])
    if hasattr(ctx.attr, "_emulator") and ctx.attr._use_emulator[FlagInfo].value:
        emulator = ctx.attr._emulator[EmulatorInfo]
        write_launch_script(ctx, executable, emulator, target_lists, linked)
        runfiles = runfiles.merge(emulator.runfiles)
    elif getattr(ctx.attr, "gpus", 0):
        runfiles = runfiles.merge(declare_launcher(ctx, executable, ctx.attr.gpus, target_lists, linked))
        inherited = inherited + [name for name in _RUN_TIME_VARIABLES if name not in ctx.attr.env]
    elif hasattr(ctx.attr, "gpus"):
        ctx.actions.symlink(output = executable, target_file = linked, is_executable = True)
    else:
        _copy(ctx, linked, executable)
        others = [file for file in runfiles.files.to_list() if file != linked]
        runfiles = ctx.runfiles(others, root_symlinks = runfiles.root_symlinks, symlinks = runfiles.symlinks)
    environment = {name: ctx.expand_make_variables("env", ctx.expand_location(value, ctx.attr.data), {}) for name, value in ctx.attr.env.items()}
    return [
        DefaultInfo(executable = executable, runfiles = runfiles),
        OutputGroupInfo(**(_output_groups(program) | _output_groups(ctx.attr.library))),
        RunEnvironmentInfo(environment, inherited),
        ctx.attr.library[HipInfo],
        program[InstrumentedFilesInfo],
        program[cc.info],
    ]

_ATTRS = {
    "data": attr.label_list(allow_files = True, doc = "The files that args and env may name."),
    "env": attr.string_dict(),
    "library": attr.label(providers = [HipInfo], doc = "The hip_library of the sources."),
    "program": attr.label(providers = [cc.info], doc = "The cc_binary that links the library."),
}

hip_binary = rule(implementation = _executable_impl, attrs = _ATTRS, executable = True)

# Bazel's coverage scripts look for _collect_cc_coverage and _lcov_merger by name.
hip_test = rule(
    implementation = _executable_impl,
    attrs = _ATTRS | LAUNCHER_ATTRS | {
        "env_inherit": attr.string_list(),
        "gpus": attr.int(),
        "launcher": attr.label(allow_single_file = True, doc = "rocm_config, if the test has gpus."),
        "_collect_cc_coverage": attr.label(default = "@bazel_tools//tools/test:collect_cc_coverage", cfg = "exec", executable = True),
        "_emulator": attr.label(default = hub_label("emulator")),
        "_lcov_merger": attr.label(default = configuration_field(fragment = "coverage", name = "output_generator"), cfg = "exec", executable = True),
        "_use_emulator": attr.label(default = Label(":emulator")),
    },
    test = True,
)

def _renamed_file_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name)
    _copy(ctx, ctx.file.src, output)
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

renamed_file = rule(
    implementation = _renamed_file_impl,
    doc = "A copy of src that is named after this target.",
    attrs = {"src": attr.label(allow_single_file = True)},
)
