"""Relocatable device code.

A program needs exactly one device link of all its relocatable code. Each rdc library therefore
device-links its own bitcode with that of its dependencies, and drops their device links from its CcInfo.
"""

load(":private/actions.bzl", "embed", "link", "link_all")
load(":private/hip/providers.bzl", "RdcInfo")
load(":private/messages.bzl", "fail_with_fix")

visibility("private")

def _device_options(compilation):
    return tuple((["-O3"] if compilation.optimises else []) + compilation.copts + compilation.device_copts)

def own_rdc_info(compilation, objects):
    """Returns the RdcInfo of a library's own host objects."""
    return RdcInfo(
        device_links = [],
        device_options = {_device_options(compilation): compilation.user_label},
        objects = depset(objects),
        other_linker_inputs = None,
        target_lists = {tuple(compilation.targets): compilation.user_label},
    )

def _libraries(compilation, rdc):
    """Returns the label and the options of every library in a device link. The linking library comes last, so that its options win."""
    libraries = [(label, options) for options, label in rdc.device_options.items() if label != compilation.user_label]
    has_own_code = len(libraries) < len(rdc.device_options)
    if has_own_code or compilation.rdc and _device_options(compilation) not in [(), ("-O3",)]:
        libraries.append((compilation.user_label, _device_options(compilation)))
    return libraries

def _check_same_targets(compilation, rdc):
    for targets, label in rdc.target_lists.items():
        for target in compilation.targets:
            if target not in targets:
                fail_with_fix(
                    "{} is built for {}, and its dependency {} is not. All rdc code of a program needs the same targets".format(
                        compilation.user_label,
                        target,
                        label,
                    ),
                    "give both the same targets attribute, or none",
                )

def link_code_objects(compilation, rdc, bitcode):
    """Links relocatable device code, in one action for each GPU target.

    Args:
      compilation: the result of new_compilation.
      rdc: the RdcInfo of the library and its dependencies.
      bitcode: a dict from each GPU target to a depset of their bitcode.

    Returns:
      Two dicts from each GPU target to a list of one file: the code object, and the assembly.
    """
    _check_same_targets(compilation, rdc)
    libraries = _libraries(compilation, rdc)
    return [
        {target: [link(compilation, target, bitcode[target], libraries, assembly = assembly)] for target in compilation.targets}
        for assembly in [False, True]
    ]

def device_link(compilation, rdc, bitcode):
    """Links relocatable device code into an object for the host's linker.

    Args:
      compilation: the result of new_compilation.
      rdc: the RdcInfo of the library and its dependencies.
      bitcode: a dict from each GPU target to a depset of their bitcode.

    Returns:
      The object, and the two dicts of link_code_objects. They are empty if clang cannot compile each GPU target separately.
    """
    if not compilation.supports_split_compile:
        _check_same_targets(compilation, rdc)
        return link_all(compilation, rdc.objects, _libraries(compilation, rdc)), {}, {}
    code_objects, assembly = link_code_objects(compilation, rdc, bitcode)
    return embed(compilation, {target: files[0] for target, files in code_objects.items()}, rdc.objects), code_objects, assembly
