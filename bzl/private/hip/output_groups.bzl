"""The output groups of the HIP rules."""

load(":private/actions/core.bzl", "target_file_name")
load(":private/actions/library.bzl", "list_resources")
load(":private/hip/providers.bzl", "DeviceCodeInfo", "merge_device_code")
load(":private/messages.bzl", "display_label")

visibility("private")

def _source_of(file):
    """Returns the source that a file below _hip was compiled from, or "" if it was device-linked."""
    source = file.path.rpartition("/_hip/")[2].partition("/")[2].rpartition("/")[0] if "/_hip/" in file.path else ""
    return "" if source == "_linked" else source

def _name_with_owner(file):
    source = _source_of(file)
    return (source + " in " if source else "") + display_label(file.owner)

def _list_kernel_resources(compilation, suffix, files, names):
    name = compilation.user_label.rpartition(":")[2] if compilation.name == compilation.label.name else compilation.name
    text_file, json_file = [compilation.actions.declare_file(name + suffix + extension) for extension in [".txt", ".json"]]
    list_resources(compilation, files, names, text_file, json_file)
    return depset([text_file, json_file])

def _all_files(by_target):
    return [file for files in by_target.values() for file in files]

def device_code(assembly, code_objects, objects):
    """Returns a DeviceCodeInfo, given two dicts of lists by GPU target, and the objects or bundles that hold the same code."""
    return DeviceCodeInfo(
        assembly = depset(_all_files(assembly)),
        code_objects = depset(_all_files(code_objects)),
        with_kernels = depset(_all_files(code_objects) or objects),
    )

def output_groups(compilation, hip_info, own_code, validation = []):
    """Collects the output groups of a target.

    Args:
      compilation: the result of new_compilation.
      hip_info: the target's HipInfo.
      own_code: the DeviceCodeInfo of the target alone.
      validation: the outputs of the target's validation actions.

    Returns:
      An OutputGroupInfo.
    """
    groups = {"_validation": depset(validation)}
    for kind, by_target in ({"assembly": hip_info.assembly, "code_objects": hip_info.code_objects} | compilation.views).items():
        groups[kind] = depset(_all_files(by_target))
        groups |= {"{}_{}".format(kind, target_file_name(target)): depset(files) for target, files in by_target.items()}
    label = compilation.user_label
    all_code = merge_device_code([hip_info.all_code] + ([hip_info.rdc.linked_code] if hip_info.rdc else []))
    return OutputGroupInfo(
        resources = _list_kernel_resources(compilation, ".resources", own_code.with_kernels, lambda file: _source_of(file) or label),
        transitive_assembly = all_code.assembly,
        transitive_code_objects = all_code.code_objects,
        transitive_resources = _list_kernel_resources(compilation, ".transitive_resources", all_code.with_kernels, _name_with_owner),
        **groups
    )
