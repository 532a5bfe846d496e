"""Carries HipInfo through rules that know nothing of HIP, such as a cc_library between two hip_library targets."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/headers.bzl", "project_headers")
load(":private/hip/providers.bzl", "HipInfo", "RdcInfo")
load(":private/names.bzl", "TOOLKIT_TAG")

def _first_of_each(mappings):
    merged = {}
    for mapping in reversed(mappings):
        merged |= mapping
    return merged

def merge_hip_infos(infos, prebuilt = [], toolkits = []):
    """Returns the HipInfo of a target that has no sources of its own.

    Args:
      infos: those of its dependencies.
      prebuilt: the archives and objects that it imports.
      toolkits: the repository of the toolkit that it is part of, if any.

    Returns:
      A HipInfo. Its RdcInfo lacks other_linker_inputs, which only the caller can know.
    """
    rdcs = [info.rdc for info in infos if info.rdc]
    return HipInfo(
        assembly = {},
        bitcode = {
            target: depset(transitive = [info.bitcode[target] for info in infos if target in info.bitcode])
            for target in _first_of_each([info.bitcode for info in infos])
        },
        code_objects = {},
        headers = None,
        prebuilt = depset(prebuilt, transitive = [info.prebuilt for info in infos]),
        rdc = RdcInfo(
            device_links = list({link: None for rdc in rdcs for link in rdc.device_links}),
            link_options = _first_of_each([rdc.link_options for rdc in rdcs]),
            objects = depset(transitive = [rdc.objects for rdc in rdcs]),
            other_linker_inputs = None,
            target_lists = _first_of_each([rdc.target_lists for rdc in rdcs]),
        ) if rdcs else None,
        target_lists = depset(order = "preorder", transitive = [info.target_lists for info in infos]),
        targets = [],
        toolkits = depset(toolkits, transitive = [info.toolkits for info in infos]),
    )

def replace(kind, info, **changes):
    """Returns a copy of a provider's instance with some fields changed."""
    return kind(**({field: getattr(info, field) for field in dir(info) if field not in ["to_json", "to_proto"]} | changes))

def _dependencies(attributes):
    found = []
    for name in dir(attributes):
        value = getattr(attributes, name) if name not in ["data", "to_json", "to_proto"] and not name.startswith("_") else None
        found += [dep for dep in (value if type(value) == "list" else [value]) if type(dep) == "Target" and HipInfo in dep]
    return found

def _imported(files):
    candidates = getattr(files, "srcs", []) + getattr(files, "static_library", []) + getattr(files, "pic_static_library", []) + getattr(files, "objects", [])
    return [file for file in candidates if file.extension in ["a", "lo", "o"]]

def _merge_dependencies(target, ctx):
    if TOOLKIT_TAG in getattr(ctx.rule.attr, "tags", []):
        return merge_hip_infos([], toolkits = [ctx.label.workspace_name])
    infos = [dep[HipInfo] for dep in _dependencies(ctx.rule.attr)]
    if not any([info.rdc for info in infos]):
        return merge_hip_infos(infos, prebuilt = _imported(ctx.rule.files))

    # A dependency counts only if the rule passes its code on to the linker.
    linker_inputs = {linker_input: None for linker_input in target[cc.info].linking_context.linker_inputs.to_list()}
    infos = [info for info in infos if not info.rdc or info.rdc.device_links[0] in linker_inputs]
    merged = merge_hip_infos(infos, prebuilt = _imported(ctx.rule.files))
    if not merged.rdc:
        return merged
    for link in merged.rdc.device_links:
        linker_inputs.pop(link, None)
    others = depset(list(linker_inputs), order = "topological")
    return replace(HipInfo, merged, rdc = replace(RdcInfo, merged.rdc, other_linker_inputs = others))

def _hip_aspect_impl(target, ctx):
    if HipInfo in target or cc.info not in target:
        return []
    info, attributes = _merge_dependencies(target, ctx), ctx.rule.attr

    # Only of a plain cc_library is it known where all its headers come from.
    is_plain = ctx.rule.kind == "cc_library" and not getattr(attributes, "include_prefix", True) and not getattr(attributes, "strip_include_prefix", True)
    headers = project_headers(target[cc.info].compilation_context, info.toolkits.to_list(), attributes.deps if is_plain else None)
    return [replace(HipInfo, info, headers = headers)]

hip_aspect = aspect(implementation = _hip_aspect_impl, attr_aspects = ["*"])
