"""The files that one of ROCm's libraries needs when it runs."""

load(":private/hip/targets.bzl", "GpuTargetsInfo")

# A glob that returns such a name breaks its rule, since a label can hold neither character.
NO_LABELS = ["**/*:*", "**/*:*/**", "**/*\\*", "**/*\\*/**"]

def _special_runfiles_impl(ctx):
    chosen = [target.partition(":")[0] for target in ctx.attr.gpu_targets[GpuTargetsInfo].chosen]
    any_processor = [name for name in chosen if name.endswith("-generic") or name == "amdgcnspirv"]
    files, renamed = [], {}
    for file, name, processor in zip(ctx.files.srcs, ctx.attr.names, ctx.attr.processors):
        if processor and processor not in chosen and not any_processor:
            continue
        if file.short_path.endswith("/" + name):
            files.append(file)
        else:
            renamed["/".join([ctx.label.workspace_name, ctx.label.package, name])] = file
    return [DefaultInfo(runfiles = ctx.runfiles(files = files, root_symlinks = renamed))]

_special_runfiles = rule(
    implementation = _special_runfiles_impl,
    doc = "Puts files into the runfiles under names that need not be labels, and only if the targets flags choose their processor.",
    attrs = {
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "names": attr.string_list(doc = "Each file's name in the runfiles, relative to this package."),
        "processors": attr.string_list(doc = "The only processor that needs each file, or \"\"."),
        "srcs": attr.label_list(allow_files = True),
    },
)

def library_runfiles(name, library, unwanted_kernels, visibility):
    """Declares a filegroup of a library's files.

    Args:
      name: its name.
      library: the entry in LIBRARIES.
      unwanted_kernels: patterns for the kernel files that stay out of the runfiles.
      visibility: the filegroup's.
    """
    patterns = [directory + "/**" for directory in library.data_dirs]
    found = native.glob(patterns, exclude = unwanted_kernels + NO_LABELS, allow_empty = True) if patterns else []
    special = library.special_data
    if special:
        _special_runfiles(
            name = name + "_special",
            srcs = special.keys(),
            gpu_targets = ":gpu_targets",
            names = [file.name for file in special.values()],
            processors = [file.processor for file in special.values()],
            visibility = ["//visibility:private"],
        )
    native.filegroup(name = name, srcs = library.data + found, data = [name + "_special"] if special else [], visibility = visibility)
