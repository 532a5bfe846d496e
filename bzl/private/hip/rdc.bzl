"""Relocatable device code.

A program needs exactly one device link of all its relocatable code. Each rdc library therefore
device-links its own bitcode with that of its dependencies, and drops their device links from its CcInfo.
"""

load(":private/hip/actions.bzl", "bundle", "compile_all_targets", "compile_host", "compile_one_target", "embed_fatbin", "link_all_targets", "link_one_target")
load(":private/hip/providers.bzl", "RdcInfo")
load(":private/messages.bzl", "fail_with_fix")

visibility("private")

def _link_options(compilation):
    """Returns the options that affect code generation, which for relocatable code happens at the device link. Each is a tuple of its words."""
    words = compilation.device_defaults + compilation.copts + compilation.device_copts
    options = []
    for i, word in enumerate(words):
        previous = words[i - 1] if i else ""
        if previous in ["-mllvm", "-Xoffload-linker"]:
            options.append((previous, word))
        elif word.startswith(("-O", "-m")) and word != "-mllvm" and previous not in ["-Xarch_host", "-Xclang"]:
            options.append((word,))
    return tuple(options)

def compile_rdc(compilation, sources):
    """Compiles sources to relocatable device code.

    Args:
      compilation: the result of new_compilation.
      sources: the HIP sources.

    Returns:
      A pair: an RdcInfo of only these sources, and a dict from each GPU target to a depset of bitcode.
    """
    if compilation.supports_split_compile:
        objects = [compile_host(compilation, source) for source in sources]
        bitcode = {target: depset([compile_one_target(compilation, source, target) for source in sources]) for target in compilation.targets}
    else:
        objects, bitcode = [compile_all_targets(compilation, source) for source in sources], {}
    return RdcInfo(
        device_links = [],
        link_options = {_link_options(compilation): compilation.user_label},
        objects = depset(objects),
        other_linker_inputs = None,
        target_lists = {tuple(compilation.targets): compilation.user_label},
    ), bitcode

def _check_same_wavefront_size(rdc):
    """Code of two wavefront sizes cannot call each other."""
    label_by_wave64 = {}
    for options, label in rdc.link_options.items():
        size_options = [option[0] for option in options if option[0] in ["-mwavefrontsize64", "-mno-wavefrontsize64"]]
        label_by_wave64.setdefault(size_options[-1:] == ["-mwavefrontsize64"], label)
    if len(label_by_wave64) > 1:
        fail_with_fix(
            "{} is compiled with -mwavefrontsize64, and {} is not. All rdc code of a program needs one wavefront size".format(label_by_wave64[True], label_by_wave64[False]),
            "give the option to both, or to neither",
        )

def _merged_link_options(compilation, rdc):
    """Returns the options of every library in a device link. Those of the linking library come last, so that they win."""
    _check_same_wavefront_size(rdc)
    option_lists = [options for options, label in rdc.link_options.items() if label != compilation.user_label]
    if compilation.rdc or not option_lists:
        option_lists.append(_link_options(compilation))

    # A repeated option is kept only at its last position.
    last_uses = {option: None for options in reversed(option_lists) for option in reversed(options)}
    return [word for option in reversed(list(last_uses)) for word in option]

def _check_same_targets(compilation, rdc):
    for targets, label in rdc.target_lists.items():
        for target in compilation.targets:
            if target not in targets:
                fail_with_fix("{} is built for {}, and its dependency {} is not. All rdc code of a program needs the same targets".format(compilation.user_label, target, label), "give both the same targets attribute, or none")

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
    options = _merged_link_options(compilation, rdc)
    return [
        {target: [link_one_target(compilation, target, bitcode[target], options, assembly = assembly)] for target in compilation.targets}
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
        return link_all_targets(compilation, rdc.objects, _merged_link_options(compilation, rdc)), {}, {}
    code_objects, assembly = link_code_objects(compilation, rdc, bitcode)
    return embed_fatbin(compilation, bundle(compilation, {target: files[0] for target, files in code_objects.items()}), rdc.objects), code_objects, assembly
