"""Relocatable device code.

A program must hold one device link of all its relocatable code. So each rdc library links its own
with all that is below it, and its linker input replaces theirs. That input also carries the parts
that it was made of, known by their names, so that they pass through any cc_library on the way up.
"""

load(":private/hip/steps.bzl", "bundle", "compile_device", "compile_host", "compile_whole", "embed", "file_name", "link_device", "merge")

_OBJECT = ".hip_rdc.o"
_BITCODE = ".hip_rdc.bc"

def is_device_link(linker_input):
    """Returns whether a linker input is the device link of an rdc library."""
    return any([file.basename.endswith(_OBJECT) for file in linker_input.additional_inputs])

def compile_parts(build, source):
    """Returns the files that a device link needs of a source."""
    if not build.splits:
        return [compile_whole(build, source, _OBJECT)]
    return [compile_host(build, source, _OBJECT)] + [compile_device(build, source, target, _BITCODE) for target in build.targets]

def _bitcode_for(build, target, objects, parts):
    bitcode = [file for file in parts if file.basename == file_name(target) + _BITCODE]
    compiled = {file.dirname: None for file in bitcode}
    for file in objects:
        if file.dirname not in compiled:
            fail("{} is built for {}, and its dependency {} is not. All rdc code of a program needs the same targets.".format(build.label, target, file.owner))
    return bitcode

def link_parts(build, parts):
    """Links relocatable code.

    Args:
      build: what the steps share.
      parts: the files of compile_parts, for all sources.

    Returns:
      The objects for the host's linker; and by target, lists of code objects and of assembly.
    """
    objects = [file for file in parts if file.basename.endswith(_OBJECT)]
    if not build.splits:
        return [merge(build, objects)], {}, {}
    bitcode = {target: _bitcode_for(build, target, objects, parts) for target in build.targets}
    code_objects = {target: link_device(build, target, files) for target, files in bitcode.items()}
    return (
        objects + [embed(build, bundle(build, code_objects), objects)],
        {target: [file] for target, file in code_objects.items()},
        {target: [link_device(build, target, files, assembly = True)] for target, files in bitcode.items()},
    )
