"""Relocatable device code.

A program needs exactly one device link of all its relocatable code. Each rdc library therefore
device-links its own bitcode with that of its dependencies, and drops their device links from its CcInfo.
"""

load(":private/hip/actions.bzl", "bundle", "compile_all_targets", "compile_device", "compile_host", "embed", "link_all_targets", "link_device")
load(":private/hip/providers.bzl", "RdcInfo")
load(":private/messages.bzl", "refuse")

def _link_options(compilation):
    """Returns the options that matter when code is generated, which for relocatable code is at the device link."""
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
    """Compiles sources to relocatable code.

    Args:
      compilation: what the actions need.
      sources: the sources.

    Returns:
      An RdcInfo of these sources alone, and a depset of bitcode for each target.
    """
    if compilation.supports_split_compile:
        objects = [compile_host(compilation, source) for source in sources]
        bitcode = {target: depset([compile_device(compilation, source, target) for source in sources]) for target in compilation.targets}
    else:
        objects, bitcode = [compile_all_targets(compilation, source) for source in sources], {}
    return RdcInfo(
        device_links = [],
        link_options = {_link_options(compilation): compilation.owner},
        objects = depset(objects),
        other_linker_inputs = None,
        target_lists = {tuple(compilation.targets): compilation.owner},
    ), bitcode

def _merged_link_options(compilation, rdc):
    """The linking library's options come last, so they win. Code of two wavefront sizes cannot call each other."""
    wave64 = {}
    for options, label in rdc.link_options.items():
        wave64.setdefault([option for option in options if option[0].endswith("-wavefrontsize64") or option[0] == "-mwavefrontsize64"][-1:] == [("-mwavefrontsize64",)], label)
    if len(wave64) > 1:
        refuse("{} is compiled with -mwavefrontsize64, and {} is not. All rdc code of a program needs one wavefront size".format(wave64[True], wave64[False]), "give the option to both, or to neither")
    lists = [options for options, label in rdc.link_options.items() if label != compilation.owner]
    if compilation.rdc or not lists:
        lists.append(_link_options(compilation))
    last_uses = {option: None for options in reversed(lists) for option in reversed(options)}
    return [word for option in reversed(list(last_uses)) for word in option]

def _refuse_missing_targets(compilation, rdc):
    for targets, label in rdc.target_lists.items():
        for target in compilation.targets:
            if target not in targets:
                refuse("{} is built for {}, and its dependency {} is not. All rdc code of a program needs the same targets".format(compilation.owner, target, label), "give both the same targets attribute, or none")

def link_code_objects(compilation, rdc, bitcode):
    """Links relocatable code for each target separately.

    Args:
      compilation: what the actions need.
      rdc: the RdcInfo of the library and its dependencies.
      bitcode: their bitcode, by target.

    Returns:
      By target, lists of one code object and of one file of assembly.
    """
    _refuse_missing_targets(compilation, rdc)
    options = _merged_link_options(compilation, rdc)
    return [
        {target: [link_device(compilation, target, bitcode[target], options, assembly = assembly)] for target in compilation.targets}
        for assembly in [False, True]
    ]

def device_link(compilation, rdc, bitcode):
    """Links relocatable code.

    Args:
      compilation: what the actions need.
      rdc: the RdcInfo of the library and its dependencies.
      bitcode: their bitcode, by target.

    Returns:
      An object for the host's linker; and by target, lists of code objects and of assembly.
    """
    if not compilation.supports_split_compile:
        _refuse_missing_targets(compilation, rdc)
        return link_all_targets(compilation, rdc.objects, _merged_link_options(compilation, rdc)), {}, {}
    code_objects, assembly = link_code_objects(compilation, rdc, bitcode)
    return embed(compilation, bundle(compilation, {target: files[0] for target, files in code_objects.items()}), rdc.objects), code_objects, assembly
