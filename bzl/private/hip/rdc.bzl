"""Relocatable device code.

A program needs exactly one device link of all its relocatable code. Each rdc library therefore
device-links its own bitcode with that of its dependencies, and drops their device links from its CcInfo.
"""

load(":private/actions/library.bzl", "embed", "link", "link_all")
load(":private/hip/providers.bzl", "RdcInfo", "merge_device_code")
load(":private/messages.bzl", "fail_with_fix")

visibility("private")

def _device_options(compilation, target):
    options = (["-O3"] if compilation.optimises else []) + compilation.copts + compilation.device_copts + compilation.target_copts.get(target, [])
    return struct(cuda = compilation.cuda, options = tuple(options))

def own_rdc_info(compilation, objects):
    """Returns the RdcInfo of a library's own host objects."""
    return RdcInfo(
        device_links = [],
        device_options = {target: {_device_options(compilation, target): compilation.user_label} for target in compilation.targets},
        link_symbols = depset(),
        linked_code = merge_device_code([]),
        objects = depset(objects),
        other_linker_inputs = None,
        pulled_links = depset(order = "topological"),
        target_lists = {tuple(compilation.served_targets): compilation.user_label},
    )

def _libraries(compilation, rdc, target):
    """Returns the label and the options of every library in a target's device link. The linking library comes last, so that its options win."""
    known, own = rdc.device_options.get(target, {}), _device_options(compilation, target)
    libraries = [(label, options) for options, label in known.items() if label != compilation.user_label]
    has_own_code = len(libraries) < len(known)
    if has_own_code or compilation.rdc and target in compilation.targets and own.options not in [(), ("-O3",)]:
        libraries.append((compilation.user_label, own))
    return libraries

def _linked_targets(compilation, rdc):
    """Returns the GPU targets of a device link: those that some library has code for. If there are none, the host code still needs a bundle."""
    return [target for target in compilation.served_targets if target in rdc.device_options] or rdc.device_options.keys()[:1]

def _check_same_targets(compilation, rdc):
    for targets, label in rdc.target_lists.items():
        for target in compilation.served_targets:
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
    return [
        {
            target: [link(compilation, target, bitcode[target], _libraries(compilation, rdc, target), assembly = assembly)]
            for target in _linked_targets(compilation, rdc)
        }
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
        targets = _linked_targets(compilation, rdc)
        libraries = depset([library for target in targets for library in _libraries(compilation, rdc, target)]).to_list()
        return link_all(compilation, targets, rdc.objects, libraries), {}, {}
    code_objects, assembly = link_code_objects(compilation, rdc, bitcode)
    return embed(compilation, {target: files[0] for target, files in code_objects.items()}, rdc.objects, rdc.link_symbols), code_objects, assembly
