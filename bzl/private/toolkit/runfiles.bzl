"""The files that a ROCm library needs at run time."""

load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo", "processor_of")
load(":private/messages.bzl", "declare_failing_action")
load(":private/names.bzl", "repository_of")
load(":private/tables.bzl", "GENERIC_TARGETS", "PROCESSORS")

visibility("private")

# Patterns for a glob to exclude. A label can hold neither ":" nor "\", so a glob that returns such a name breaks its rule.
INVALID_LABEL_PATTERNS = ["**/*:*", "**/*:*/**", "**/*\\*", "**/*\\*/**"]

LibraryKernelsInfo = provider(
    "The files of a ROCm library that are only for some processors, or whose names cannot be labels.",
    fields = {
        "files": "A tuple of structs: `file`; `processor`, the only one that needs it, or \"\"; and `link`, its name in the runfiles, or \"\".",
        "library": "The library's name.",
        "lock_command": "The command that updates the lock.",
        "locked_targets": "A tuple of the only GPU targets that the lock has the library's kernels for. It is empty if there is no such limit.",
    },
)

def _is_portable(processor):
    return processor.endswith("-generic") or processor == "amdgcnspirv"

def _lacking_kernels_message(kernels, processors):
    """Returns the error if a lock lacks a library's kernels for one of the processors, and otherwise ""."""
    locked = [processor_of(target) for target in kernels.locked_targets]
    lacking = [processor for processor in processors if locked and processor not in locked and not _is_portable(processor)]
    if not lacking:
        return ""
    return "error: the lock has no kernels of {} for {}, so the program would fail on such a GPU\n  fix: {} --targets {}\n".format(
        kernels.library,
        ", ".join(lacking),
        kernels.lock_command,
        ",".join(list(kernels.locked_targets) + lacking),
    )

def kernel_runfiles(ctx, name, libraries, targets):
    """Returns the runfiles that some of ROCm's libraries need on some GPUs. Building them fails if a lock lacks any.

    Args:
      ctx: the rule context.
      name: the start of the name of a file that this may declare.
      libraries: a list of LibraryKernelsInfo.
      targets: a list of GPU targets.

    Returns:
      A runfiles object.
    """
    processors = {processor_of(target): None for target in targets}
    needs_all = not processors or "amdgcnspirv" in processors
    served = {member: None for processor in processors for member in GENERIC_TARGETS.get(processor, [processor])}
    files, links = [], {}
    for kernels in libraries:
        for entry in kernels.files:
            if entry.processor and entry.processor not in served and not needs_all:
                continue
            if entry.link:
                links[entry.link] = entry.file
            else:
                files.append(entry.file)
    message = "".join([_lacking_kernels_message(kernels, processors) for kernels in libraries])
    if message:
        files.append(ctx.actions.declare_file(name + ".lacking_kernels"))
        declare_failing_action(ctx, files[-1], message, mnemonic = "HipFindKernels", progress_message = "Looking for the kernels of %{label}")
    return ctx.runfiles(files = files, root_symlinks = links)

def _library_kernels_impl(ctx):
    kernels = LibraryKernelsInfo(
        files = tuple([
            struct(
                file = file,
                link = "" if file.short_path.endswith("/" + name) else "/".join([repository_of(ctx.label), ctx.label.package, name]),
                processor = processor,
            )
            for file, name, processor in zip(ctx.files.srcs, ctx.attr.names, ctx.attr.processors)
        ]),
        library = ctx.attr.library,
        lock_command = ctx.attr.lock_command,
        locked_targets = tuple(ctx.attr.locked_targets),
    )
    return [kernels, DefaultInfo(runfiles = kernel_runfiles(ctx, ctx.label.name, [kernels], ctx.attr.gpu_targets[GpuTargetsInfo].chosen))]

_library_kernels = rule(
    implementation = _library_kernels_impl,
    doc = "Provides LibraryKernelsInfo, and the runfiles for the toolkit's GPU targets.",
    attrs = {
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "library": attr.string(),
        "lock_command": attr.string(),
        "locked_targets": attr.string_list(),
        "names": attr.string_list(doc = "Each file's name in the runfiles, relative to this package."),
        "processors": attr.string_list(doc = "The only processor that needs each file, or \"\"."),
        "srcs": attr.label_list(allow_files = True),
    },
)

def _processor_in(path):
    """Returns the processor that a file is named after, or "", as ProcessorIn of internal/facts/install does."""
    rest = path.partition("gfx")[2]
    word = "gfx" + rest[:len(rest) - len(rest.lstrip("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"))]
    if word.startswith("gfx9") and len(word) >= len("gfx90a68"):
        word = word[:len("gfx90a")]
    return word if word in PROCESSORS else ""

def library_runfiles(name, library, unwanted_kernels, visibility):
    """Declares NAME_runfiles, a filegroup of a library's run-time files.

    Args:
      name: the library's name.
      library: the library's entry in LIBRARIES of config.bzl.
      unwanted_kernels: glob patterns for the kernel files that stay out of the runfiles.
      visibility: the filegroup's visibility.

    Returns:
      The labels for the data of the library's target.
    """
    patterns = [directory + "/**" for directory in library.data_dirs]
    found = native.glob(patterns, exclude = unwanted_kernels + INVALID_LABEL_PATTERNS, allow_empty = True) if patterns else []
    by_processor = {file: struct(name = file, processor = _processor_in(file)) for file in found if library.follows_targets and _processor_in(file)}
    special, found = by_processor | library.special_data, [file for file in found if file not in by_processor]
    kernels = [name + "_special"] if special or library.locked_targets else []
    if kernels:
        _library_kernels(
            name = kernels[0],
            srcs = special.keys(),
            gpu_targets = ":gpu_targets",
            library = name,
            lock_command = library.lock_command,
            locked_targets = library.locked_targets,
            names = [file.name for file in special.values()],
            processors = [file.processor for file in special.values()],
            tags = ["manual"],
            visibility = ["//visibility:private"],
        )
    native.filegroup(name = name + "_runfiles", srcs = library.data + found, data = kernels, visibility = visibility)
    return [name + "_runfiles"] + kernels
