"""Carries HipInfo through rules that know nothing of HIP, such as a cc_library between two hip_library targets."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/project_headers.bzl", "project_headers")
load(":private/hip/providers.bzl", "HipInfo", "RdcInfo", "merge_device_code", "with_fields")
load(":private/names.bzl", "TOOLKIT_TAG", "repository_of")
load(":private/toolkit/runfiles.bzl", "LibraryKernelsInfo")

visibility("private")

def _merge_dicts(mappings):
    """Merges dicts. Of two values for one key, the first wins."""
    merged = {}
    for mapping in reversed(mappings):
        merged |= mapping
    return merged

def merge_hip_infos(infos, prebuilt = [], toolkits = [], library_kernels = []):
    """Returns the HipInfo of a target that has no HIP sources.

    Args:
      infos: the HipInfo of each dependency.
      prebuilt: the archives and objects that the target imports.
      toolkits: the canonical name of the toolkit's repository that the target belongs to, in a list, or [].
      library_kernels: the target's own LibraryKernelsInfo, if it is a library of ROCm.

    Returns:
      A HipInfo. Its RdcInfo lacks other_linker_inputs, which only the caller can know.
    """
    rdcs = [info.rdc for info in infos if info.rdc]
    return HipInfo(
        all_code = merge_device_code([info.all_code for info in infos]),
        assembly = {},
        bitcode = {
            target: depset(transitive = [info.bitcode[target] for info in infos if target in info.bitcode])
            for target in _merge_dicts([info.bitcode for info in infos])
        },
        code_objects = {},
        headers = None,
        library_kernels = depset(library_kernels, transitive = [info.library_kernels for info in infos]),
        prebuilt = depset(prebuilt, transitive = [info.prebuilt for info in infos]),
        rdc = RdcInfo(
            device_links = list({link: None for rdc in rdcs for link in rdc.device_links}),
            device_options = {
                target: _merge_dicts([rdc.device_options.get(target, {}) for rdc in rdcs])
                for target in _merge_dicts([rdc.device_options for rdc in rdcs])
            },
            link_symbols = depset(transitive = [rdc.link_symbols for rdc in rdcs]),
            linked_code = merge_device_code([rdc.linked_code for rdc in rdcs]),
            objects = depset(transitive = [rdc.objects for rdc in rdcs]),
            other_linker_inputs = None,
            pulled_links = depset(order = "topological", transitive = [rdc.pulled_links for rdc in rdcs]),
            target_lists = _merge_dicts([rdc.target_lists for rdc in rdcs]),
        ) if rdcs else None,
        target_lists = depset(order = "preorder", transitive = [info.target_lists for info in infos]),
        targets = [],
        toolkits = depset(toolkits, transitive = [info.toolkits for info in infos]),
    )

def _dependencies_with_hip_info(attributes):
    found = []
    for name in dir(attributes):
        value = getattr(attributes, name) if name not in ["data", "to_json", "to_proto"] and not name.startswith("_") else None
        found += [dep for dep in (value if type(value) == "list" else [value]) if type(dep) == "Target" and HipInfo in dep]
    return found

def _prebuilt_files(files):
    candidates = getattr(files, "srcs", []) + getattr(files, "static_library", []) + getattr(files, "pic_static_library", []) + getattr(files, "objects", [])
    return [file for file in candidates if file.extension in ["a", "lo", "o"]]

def _merge_dependencies(target, ctx):
    infos = [dep[HipInfo] for dep in _dependencies_with_hip_info(ctx.rule.attr)]
    if TOOLKIT_TAG in getattr(ctx.rule.attr, "tags", []):  # The repositories of a lock's groups count as the toolkit's own.
        kernels = [dep[LibraryKernelsInfo] for dep in ctx.rule.attr.data if LibraryKernelsInfo in dep]
        library_kernels = merge_hip_infos(infos, library_kernels = kernels).library_kernels
        return with_fields(HipInfo, merge_hip_infos([], toolkits = [repository_of(ctx.label)]), library_kernels = library_kernels)
    if not any([info.rdc for info in infos]):
        return merge_hip_infos(infos, prebuilt = _prebuilt_files(ctx.rule.files))

    # A dependency counts only if the rule passes its code on to the linker.
    linker_inputs = {linker_input: None for linker_input in target[cc.info].linking_context.linker_inputs.to_list()}
    infos = [info for info in infos if not info.rdc or info.rdc.device_links[0] in linker_inputs]
    merged = merge_hip_infos(infos, prebuilt = _prebuilt_files(ctx.rule.files))
    if not merged.rdc:
        return merged
    for link in merged.rdc.device_links:
        linker_inputs.pop(link, None)
    others = depset(list(linker_inputs), order = "topological")
    return with_fields(HipInfo, merged, rdc = with_fields(RdcInfo, merged.rdc, other_linker_inputs = others))

def _hip_aspect_impl(target, ctx):
    if HipInfo in target or cc.info not in target:
        return []
    info, attributes = _merge_dependencies(target, ctx), ctx.rule.attr

    # Only a cc_library without prefixes is known to get all its headers from its direct headers and its deps.
    moves_headers = getattr(attributes, "include_prefix", True) or getattr(attributes, "strip_include_prefix", True)
    is_plain_cc_library = ctx.rule.kind == "cc_library" and not moves_headers
    headers = project_headers(target[cc.info].compilation_context, info.toolkits.to_list(), attributes.deps if is_plain_cc_library else None)
    return [with_fields(HipInfo, info, headers = headers)]

hip_aspect = aspect(
    implementation = _hip_aspect_impl,
    doc = """The aspect for the attribute that holds a rule's dependencies. It carries `HipInfo` through rules that know nothing of HIP,
    such as a `cc_library` between two `hip_library` targets.""",
    attr_aspects = ["*"],
)
