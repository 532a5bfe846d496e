"""The output groups of the HIP rules."""

load(":private/hip/actions.bzl", "file_name")
load(":private/hip/step.bzl", "run_step", "step_arguments")

def _resources(compilation, files):
    """Declares the action that lists the kernels. Each file goes by the name of its source, or else of the target."""
    directory = "_hip/{}/".format(compilation.name)
    arguments = step_arguments(compilation.actions, "resources")
    name = compilation.owner.rpartition(":")[2] if compilation.name == compilation.label.name else compilation.name
    table, document = [compilation.actions.declare_file(name + ".resources" + suffix) for suffix in [".txt", ".json"]]
    arguments.add(document, format = "--hip-output=%s")
    for file in files:
        source = file.path.partition(directory)[2].rpartition("/")[0]
        arguments.add(compilation.owner if source in ["", "_linked"] else source, format = "--name=%s").add(file.path)
    run_step(
        compilation.actions,
        compilation.toolchain,
        arguments,
        table,
        inputs = files,
        mnemonic = "HipResources",
        more_outputs = [document],
        progress_message = "Listing the kernels of " + compilation.owner,
        use_worker = False,
    )
    return depset([table, document])

def output_groups(compilation, hip_info, bundled, validation = []):
    """Returns the OutputGroupInfo of a target.

    Args:
      compilation: what its actions need.
      hip_info: its HipInfo.
      bundled: the files that hold its device code, for where clang makes no separate code objects.
      validation: the outputs of its checks.

    Returns:
      An OutputGroupInfo.
    """
    groups = {"_validation": depset(validation)}
    for kind, by_target in {"assembly": hip_info.assembly, "code_objects": hip_info.code_objects}.items():
        groups[kind] = depset([file for files in by_target.values() for file in files])
        groups |= {"{}_{}".format(kind, file_name(target)): depset(files) for target, files in by_target.items()}
    return OutputGroupInfo(resources = _resources(compilation, groups["code_objects"].to_list() or bundled), **groups)
