"""The files that a ROCm library needs at run time."""

load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo", "processor_of")

visibility("private")

# Patterns for a glob to exclude. A label can hold neither ":" nor "\", so a glob that returns such a name breaks its rule.
INVALID_LABEL_PATTERNS = ["**/*:*", "**/*:*/**", "**/*\\*", "**/*\\*/**"]

def _per_processor_runfiles_impl(ctx):
    processors = [processor_of(target) for target in ctx.attr.gpu_targets[GpuTargetsInfo].chosen]
    generic_targets = [name for name in processors if name.endswith("-generic") or name == "amdgcnspirv"]
    files, renamed = [], {}
    for file, name, processor in zip(ctx.files.srcs, ctx.attr.names, ctx.attr.processors):
        if processor and processor not in processors and not generic_targets:
            continue
        if file.short_path.endswith("/" + name):
            files.append(file)
        else:
            renamed["/".join([ctx.label.workspace_name, ctx.label.package, name])] = file
    return [DefaultInfo(runfiles = ctx.runfiles(files = files, root_symlinks = renamed))]

_per_processor_runfiles = rule(
    implementation = _per_processor_runfiles_impl,
    doc = "Puts files into the runfiles under names that need not be labels, and leaves out those for a processor that is not a GPU target.",
    attrs = {
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "names": attr.string_list(doc = "Each file's name in the runfiles, relative to this package."),
        "processors": attr.string_list(doc = "The only processor that needs each file, or \"\"."),
        "srcs": attr.label_list(allow_files = True),
    },
)

def library_runfiles(name, library, unwanted_kernels, visibility):
    """Declares a filegroup of a library's run-time files.

    Args:
      name: the filegroup's name.
      library: the library's entry in LIBRARIES of config.bzl.
      unwanted_kernels: glob patterns for the kernel files that stay out of the runfiles.
      visibility: the filegroup's visibility.
    """
    patterns = [directory + "/**" for directory in library.data_dirs]
    found = native.glob(patterns, exclude = unwanted_kernels + INVALID_LABEL_PATTERNS, allow_empty = True) if patterns else []
    special = library.special_data
    if special:
        _per_processor_runfiles(
            name = name + "_special",
            srcs = special.keys(),
            gpu_targets = ":gpu_targets",
            names = [file.name for file in special.values()],
            processors = [file.processor for file in special.values()],
            visibility = ["//visibility:private"],
        )
    native.filegroup(name = name, srcs = library.data + found, data = [name + "_special"] if special else [], visibility = visibility)
