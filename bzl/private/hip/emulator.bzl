"""Runs programs on rocjitsu, AMD's emulator. See docs/testing.md."""

load(":private/hip/targets.bzl", "GpuTargetsInfo")
load(":private/shell.bzl", "FIND_RUNFILES", "in_runfiles")

EmulatorInfo = provider(
    "What a toolkit has of the emulator.",
    fields = {
        "configs": "Maps each processor that it can imitate to the path of its configuration.",
        "cure": "How to get the emulator.",
        "launcher": "rocm_config, under the launcher's name.",
        "library": "The path of its library, or \"\".",
        "looked": "Lines that say what was looked for, and where.",
        "runfiles": "The launcher, and those of the paths that are files of the toolkit's repository.",
        "runs": "Maps each of those processors to the processors whose code it takes.",
    },
)

def _choose(emulator, target_lists):
    """Returns a processor that takes code of every list, by the order of the first; or None."""
    for first in target_lists[0]:
        for processor, takes in emulator.runs.items():
            if first.partition(":")[0] in takes and all([any([target.partition(":")[0] in takes for target in targets]) for targets in target_lists]):
                return processor
    return None

def _refusal(emulator, target_lists):
    if not emulator.library:
        return "error: this toolkit has no emulator (rocjitsu) to run tests on\n{}\n  fix: {}\n".format(emulator.looked, emulator.cure)
    return "error: the emulator can imitate no GPU that runs code for {}\n{}\n  fix: build for one of {} too; or {}\n".format(
        " and for ".join([", ".join(targets) or "no target" for targets in target_lists]),
        emulator.looked,
        ", ".join(emulator.configs),
        "for newer configurations, " + emulator.cure,
    )

def write_launch_script(ctx, script, emulator, target_lists, program = None):
    """Declares a script that runs a program on the emulator. It needs the emulator's runfiles.

    Args:
      ctx: the rule's context.
      script: the file to write. Where there is no emulator for the targets, building it fails with the reason.
      emulator: an EmulatorInfo.
      target_lists: each list of GPU targets that some of the program's code is built for.
      program: the program, or None if it is the script's first argument.
    """
    processor = _choose(emulator, target_lists)
    if not processor:
        ctx.actions.run_shell(
            arguments = [_refusal(emulator, target_lists)],
            command = "printf %s \"$1\" >&2; exit 1",
            mnemonic = "HipFindEmulator",
            outputs = [script],
            progress_message = "Looking for an emulator for %{label}",
        )
        return
    paths = [emulator.launcher.short_path, emulator.library, emulator.configs[processor]] + ([program.short_path] if program else [])
    lines = FIND_RUNFILES + [
        "export RUNFILES_DIR=\"$runfiles\"" if program else "",
        "exec {} \"$@\"".format(" ".join([in_runfiles(ctx, path) for path in paths])),
    ]
    ctx.actions.write(script, "\n".join([line for line in lines if line]) + "\n", is_executable = True)

def _emulator_impl(ctx):
    short_paths = {target.label.name: target[DefaultInfo].files.to_list()[0].short_path for target in ctx.attr.files}
    emulator = EmulatorInfo(
        configs = {processor: short_paths.get(name, name) for processor, name in ctx.attr.configs.items()},
        cure = ctx.attr.cure,
        launcher = ctx.file.launcher,
        library = short_paths.get(ctx.attr.library, ctx.attr.library),
        looked = ctx.attr.looked,
        runfiles = ctx.runfiles(ctx.files.files + ctx.files.launcher),
        runs = ctx.attr.runs,
    )
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    write_launch_script(ctx, script, emulator, [ctx.attr.gpu_targets[GpuTargetsInfo].chosen])
    return [emulator, DefaultInfo(executable = script, runfiles = emulator.runfiles)]

emulator = rule(
    implementation = _emulator_impl,
    doc = "A target for --run_under, which runs its arguments on an emulated GPU of the toolkit's targets.",
    attrs = {
        "configs": attr.string_dict(doc = "As in EmulatorInfo, but by the names of files."),
        "cure": attr.string(),
        "files": attr.label_list(allow_files = True),
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "launcher": attr.label(allow_single_file = True),
        "library": attr.string(doc = "As in EmulatorInfo, but by the name of a file."),
        "looked": attr.string(),
        "runs": attr.string_list_dict(),
    },
    executable = True,
)
