"""The providers of the HIP rules."""

HipInfo = provider(
    "What a target has of HIP beside its CcInfo.",
    fields = {
        "assembly": "Maps each GPU target to a list of this target's own assembly files.",
        "bitcode": "Maps each GPU target to a depset of relocatable bitcode, this target's and its dependencies'.",
        "code_objects": "Maps each GPU target to a list of this target's own code objects.",
        "headers": "None, or a struct of a compilation context and of its headers without ROCm's.",
        "prebuilt": "A depset of the archives and objects that dependencies import.",
        "rdc": "An RdcInfo, or None if neither this target nor a dependency has relocatable device code.",
        "target_lists": "A depset of tuples: the target IDs of each library, this one or a dependency, that has HIP sources.",
        "targets": "The target IDs that this target's own sources are compiled for.",
        "toolkits": "A depset of the canonical names of the toolkits' repositories that it depends on.",
    },
)

RdcInfo = provider(
    "The relocatable device code of a target and its dependencies.",
    fields = {
        "device_links": "The linker inputs that hold a device link of this code. A program must get exactly one.",
        "link_options": "Maps each distinct tuple of options for the device link to the first target that has it.",
        "objects": "A depset of host objects. Where clang cannot compile each GPU target separately, they hold the bitcode too.",
        "other_linker_inputs": "A depset of all linker inputs of the target's CcInfo but the device links.",
        "target_lists": "Maps each distinct tuple of target IDs to the first target that is compiled for it.",
    },
)

HostToolchainInfo = provider(
    "How the C++ toolchain compiles, in the form that the driver needs.",
    fields = {
        "builtins": "compiler-rt's archive of helper functions for the target CPU, which is empty if clang has none.",
        "command": "The arguments from which `options` was made.",
        "files": "A file that lists the C++ toolchain's files.",
        "fingerprint": "A file that changes whenever the host compiler or a system header does.",
        "header_digest": "A file that changes whenever one of ROCm's headers does, or None if those must be inputs themselves.",
        "options": "The toolchain's options, sorted for clang's host and device passes.",
        "runtime_headers": "A depset of the HIP runtime's headers that the digest does not cover.",
    },
)

PrecompiledHeadersInfo = provider(
    "The precompiled headers that libraries share.",
    fields = {
        "defines": "The macros that they are made with, as a list.",
        "headers": "Maps each GPU target, and the host, to its precompiled header.",
        "host_options": "The C++ toolchain's options that they are made with.",
    },
)
