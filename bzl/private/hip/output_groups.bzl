"""The output groups of the HIP rules."""

load(":private/actions.bzl", "list_resources", "target_file_name")

visibility("private")

def _list_kernel_resources(compilation, files):
    """Declares the action of the resources output group. The list names each file after its source, or after the target if it was device-linked."""
    name = compilation.user_label.rpartition(":")[2] if compilation.name == compilation.label.name else compilation.name
    text_file, json_file = [compilation.actions.declare_file(name + ".resources" + suffix) for suffix in [".txt", ".json"]]
    names_by_file = {}
    for file in files:
        source = file.path.partition(compilation.output_path + "/")[2].rpartition("/")[0]
        names_by_file[file] = compilation.user_label if source in ["", "_linked"] else source
    list_resources(compilation, names_by_file, text_file, json_file)
    return depset([text_file, json_file])

def output_groups(compilation, hip_info, files_with_device_code, validation = []):
    """Collects the output groups of a target.

    Args:
      compilation: the result of new_compilation.
      hip_info: the target's HipInfo.
      files_with_device_code: the objects or bundles to read the kernels from, if clang makes no separate code objects.
      validation: the outputs of the target's validation actions.

    Returns:
      An OutputGroupInfo.
    """
    groups = {"_validation": depset(validation)}
    for kind, by_target in ({"assembly": hip_info.assembly, "code_objects": hip_info.code_objects} | compilation.views).items():
        groups[kind] = depset([file for files in by_target.values() for file in files])
        groups |= {"{}_{}".format(kind, target_file_name(target)): depset(files) for target, files in by_target.items()}
    return OutputGroupInfo(resources = _list_kernel_resources(compilation, groups["code_objects"].to_list() or files_with_device_code), **groups)
