"""The providers of the HIP rules."""

visibility("private")

HipInfo = provider(
    "The device code of a HIP target. The HIP rules provide it beside `CcInfo`.",
    fields = {
        "all_code": "Internal. The DeviceCodeInfo of this target and its dependencies, without that of their device links.",
        "assembly": "A dict from each target ID to the list of this target's own assembly files.",
        "bitcode": "A dict from each target ID to a depset of the relocatable bitcode of this target and its dependencies.",
        "code_objects": "A dict from each target ID to the list of this target's own code objects.",
        "headers": "Internal. None, or the result of project_headers.",
        "library_kernels": "Internal. A depset of the LibraryKernelsInfo of ROCm's libraries among the dependencies.",
        "prebuilt": "Internal. A depset of the archives and objects that dependencies import.",
        "rdc": "`None`, unless this target or a dependency has relocatable device code. Its fields are internal.",
        "target_lists": "Internal. A depset of tuples: the target IDs of this library and of each dependency that has HIP sources.",
        "targets": "The list of target IDs that this target's own sources are compiled for.",
        "toolkits": "Internal. A depset of the canonical names of the toolkits' repositories that this target depends on.",
    },
)

DeviceCodeInfo = provider(
    "Depsets of the files that the output groups show.",
    fields = {
        "assembly": "The assembly files.",
        "code_objects": "The code objects.",
        "with_kernels": "The code objects or, where clang makes none apart, the objects that hold them.",
    },
)

def merge_device_code(infos):
    """Returns the DeviceCodeInfo with the files of all in a list."""
    return DeviceCodeInfo(**{field: depset(transitive = [getattr(info, field) for info in infos]) for field in ["assembly", "code_objects", "with_kernels"]})

RdcInfo = provider(
    "The relocatable device code of a target and its dependencies.",
    fields = {
        "device_links": "The linker inputs that hold a device link of this code. A program must get exactly one.",
        "device_options": "For each GPU target, maps each distinct struct of `options` and `cuda` to the label of the first library that has it.",
        "link_symbols": "A depset of one symbol for each device link so far. A link defines those of all that it replaces.",
        "linked_code": "The DeviceCodeInfo of the device links.",
        "objects": "A depset of host objects. Where clang cannot compile each GPU target separately, they hold the bitcode too.",
        "other_linker_inputs": "A depset of all linker inputs of the target's CcInfo except the device links.",
        "pulled_links": "A depset of those of all device links so far that a symbol pulls in, each before the ones that it replaces.",
        "target_lists": "Maps each distinct tuple of target IDs to the label of the first library that is compiled for it.",
    },
)

HostToolchainInfo = provider(
    "How the C++ toolchain compiles, in the form that the actions need.",
    fields = {
        "builtins": "compiler-rt's archive of helper functions for the target CPU, which is empty if clang has none.",
        "bundle_layout": "A file that says how clang names and orders the entries of an offload bundle.",
        "command": "The result of host_compile_command from which `translation` was made.",
        "files": "A file that lists the C++ toolchain's files.",
        "fingerprint": "A file that changes whenever the host compiler or a system header does.",
        "header_digest": "A file that changes whenever one of ROCm's headers does, or None if those must be inputs themselves.",
        "placement": "The result of bundle_placement.",
        "plain_linker_input": "The target's linker input without that placement.",
        "runtime_headers": "A depset of the HIP runtime's headers that the digest does not cover.",
        "translation": "A file of the toolchain's options, translated for clang's host and device passes.",
    },
)

PrecompiledHeadersInfo = provider(
    "The precompiled headers that libraries share.",
    fields = {
        "defines": "The macros that they are made with, as a list.",
        "headers": "Maps each GPU target, and the host, to its precompiled header.",
        "translation": "The C++ toolchain's options that they are made with.",
    },
)

def with_fields(provider_type, info, **changes):
    """Returns a copy of a provider's instance with some fields changed."""
    return provider_type(**({field: getattr(info, field) for field in dir(info) if field not in ["to_json", "to_proto"]} | changes))
