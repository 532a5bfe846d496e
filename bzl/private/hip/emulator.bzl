"""Runs programs on rocjitsu, AMD's GPU emulator."""

load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo", "processor_of")
load(":private/messages.bzl", "declare_failing_action")
load(":private/shell.bzl", "SCRIPT_PROLOGUE", "runfiles_path")

visibility("private")

EmulatorInfo = provider(
    "A toolkit's emulator, or the reason why it has none.",
    fields = {
        "configs": "Maps each processor that it can emulate to the path of its configuration.",
        "fix": "How to get the emulator.",
        "launcher": "rocm_config, under the launcher's name.",
        "library": "The path of the emulator's library, or \"\" if the toolkit has none.",
        "runfiles": "The launcher, and the library and configurations if they lie in the toolkit's repository.",
        "runnable_processors": "Maps each processor that it can emulate to the processors whose code runs on that one.",
        "search_report": "Lines that say what was looked for, and where.",
    },
)

def _choose_processor(emulator, target_lists):
    """Returns a processor to emulate that can run some code of every list of GPU targets, or None. The order of the first list decides."""
    for candidate in target_lists[0]:
        for processor, runnable in emulator.runnable_processors.items():
            if processor_of(candidate) in runnable and all([any([processor_of(target) in runnable for target in targets]) for targets in target_lists]):
                return processor
    return None

def _no_emulator_message(emulator, target_lists):
    if not emulator.library:
        return "error: this toolkit has no emulator (rocjitsu) to run tests on\n{}\n  fix: {}\n".format(emulator.search_report, emulator.fix)
    return "error: the emulator can imitate no GPU that runs code for {}\n{}\n  fix: build for one of {} too; or {}\n".format(
        " and for ".join([", ".join(targets) or "no target" for targets in target_lists]),
        emulator.search_report,
        ", ".join(emulator.configs),
        "for newer configurations, " + emulator.fix,
    )

def write_launch_script(ctx, script, emulator, target_lists, program = None):
    """Declares a script that runs a program on the emulator. The script needs the emulator's runfiles.

    Args:
      ctx: the rule context.
      script: the File to write. If the emulator cannot run the program, building this file fails with the reason.
      emulator: an EmulatorInfo.
      target_lists: the list of GPU targets of each library in the program.
      program: the program's File, or None if the program is the script's first argument.
    """
    processor = _choose_processor(emulator, target_lists)
    if not processor:
        declare_failing_action(
            ctx,
            script,
            _no_emulator_message(emulator, target_lists),
            mnemonic = "HipFindEmulator",
            progress_message = "Looking for an emulator for %{label}",
        )
        return
    paths = [emulator.launcher.short_path, emulator.library, emulator.configs[processor]] + ([program.short_path] if program else [])
    lines = SCRIPT_PROLOGUE + [
        "export RUNFILES_DIR=\"$runfiles\"" if program else "",
        "exec {} \"$@\"".format(" ".join([runfiles_path(ctx, path) for path in paths])),
    ]
    ctx.actions.write(script, "\n".join([line for line in lines if line]) + "\n", is_executable = True)

def _emulator_impl(ctx):
    short_paths = {target.label.name: target[DefaultInfo].files.to_list()[0].short_path for target in ctx.attr.files}
    emulator = EmulatorInfo(
        configs = {processor: short_paths.get(name, name) for processor, name in ctx.attr.configs.items()},
        fix = ctx.attr.fix,
        launcher = ctx.file.launcher,
        library = short_paths.get(ctx.attr.library, ctx.attr.library),
        search_report = ctx.attr.search_report,
        runfiles = ctx.runfiles(ctx.files.files + ctx.files.launcher),
        runnable_processors = ctx.attr.runnable_processors,
    )
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    write_launch_script(ctx, script, emulator, [ctx.attr.gpu_targets[GpuTargetsInfo].chosen])
    return [emulator, DefaultInfo(executable = script, runfiles = emulator.runfiles)]

emulator = rule(
    implementation = _emulator_impl,
    doc = "A target for --run_under, which runs its arguments on an emulated GPU that suits the toolkit's targets.",
    attrs = {
        "configs": attr.string_dict(doc = "As in EmulatorInfo, but a path may be the label of one of files."),
        "files": attr.label_list(allow_files = True),
        "fix": attr.string(doc = "As in EmulatorInfo."),
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "launcher": attr.label(allow_single_file = True),
        "library": attr.string(doc = "As in EmulatorInfo, but the path may be the label of one of files."),
        "runnable_processors": attr.string_list_dict(doc = "As in EmulatorInfo."),
        "search_report": attr.string(doc = "As in EmulatorInfo."),
    },
    executable = True,
)
