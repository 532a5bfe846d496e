"""Starts a test on GPUs of its own. The launcher is a link to rocm_config, beside a file that says what the test needs."""

load(":private/flags.bzl", "FlagInfo", "flag_name")
load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo")
load(":private/messages.bzl", "display_label", "fail_with_fix")
load(":private/names.bzl", "hub_label")

visibility("private")

_MAX_TESTS_PER_GPU = 64

LAUNCHER_ATTRS = {
    "_gpu_targets": attr.label(default = hub_label("gpu_targets")),
    "_tests_per_gpu": attr.label(default = Label(":tests_per_gpu")),
}

def declare_launcher(ctx, executable, gpus, target_lists, program = None):
    """Makes a rule's executable the launcher.

    Args:
      ctx: the context of a rule that has LAUNCHER_ATTRS, and rocm_config as the attribute `launcher`.
      executable: the File.
      gpus: the number of GPUs.
      target_lists: the list of GPU targets of each library in the program.
      program: the program's File, in the same directory, or None if the program is the first argument.

    Returns:
      The runfiles that it needs.
    """
    flag = ctx.attr._tests_per_gpu
    if flag[FlagInfo].value not in range(1, _MAX_TESTS_PER_GPU + 1):
        fail_with_fix("{} is {}".format(flag_name(flag.label), flag[FlagInfo].value), "use a number from 1 to {}".format(_MAX_TESTS_PER_GPU))
    request = ctx.actions.declare_file(executable.basename + ".gpus.json", sibling = executable)
    ctx.actions.write(request, json.encode({
        "environment": ctx.attr._gpu_targets[GpuTargetsInfo].variables if GpuTargetsInfo in ctx.attr._gpu_targets else {},
        "gpus": gpus,
        "label": display_label(ctx.label),
        "program": program.basename if program else "",
        "target_lists": [targets for targets in target_lists if targets],
        "tests_per_gpu": flag[FlagInfo].value,
    }))
    ctx.actions.symlink(output = executable, target_file = ctx.file.launcher, is_executable = True)
    return ctx.runfiles([request] + ([program] if program else []))

def _run_on_gpu_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name)
    targets = ctx.attr._gpu_targets[GpuTargetsInfo].chosen if GpuTargetsInfo in ctx.attr._gpu_targets else []
    return [DefaultInfo(executable = executable, runfiles = declare_launcher(ctx, executable, 1, [targets]))]

run_on_gpu = rule(
    implementation = _run_on_gpu_impl,
    doc = "A target for --run_under, which runs its arguments on one GPU that the build's targets fit.",
    attrs = LAUNCHER_ATTRS | {"launcher": attr.label(default = hub_label("hub_binary"), allow_single_file = True)},
    executable = True,
)
