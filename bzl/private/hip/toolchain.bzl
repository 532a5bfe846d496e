"""The toolchain of the HIP rules."""

load(":private/flags.bzl", "FlagInfo")
load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo")

visibility("private")

def _hip_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(
        action = ctx.file.action,
        compiler_files = depset(ctx.files.compiler_files),
        compresses = ctx.attr._compress[FlagInfo].value,
        copts = [option for option in ctx.attr._copt[FlagInfo].value if option],
        files = depset(ctx.files.files),
        gpu_targets = ctx.attr.gpu_targets[GpuTargetsInfo],
        has_few_cpus = ctx.attr.has_few_cpus,
        is_local = ctx.attr.is_local,
        never_split = ctx.attr.never_split,
        openmp = ctx.attr.openmp,
        runtime = ctx.attr.runtime,
        settings = ctx.file.settings,
        strips = ctx.attr.strips,
        supports_split_compile = ctx.attr.supports_split_compile,
        system_includes_hash = ctx.attr.system_includes_hash,
        verifies = ctx.attr._verify[FlagInfo].value,
    )]

hip_toolchain = rule(
    implementation = _hip_toolchain_impl,
    doc = "Provides the programs, the GPU targets and the runtime of one toolkit.",
    attrs = {
        "action": attr.label(allow_single_file = True, doc = "rocm_config, under the name of the actions' program."),
        "compiler_files": attr.label_list(doc = "The inputs of an action that runs clang or lld, and reads no header."),
        "files": attr.label_list(doc = "The inputs of every other action."),
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "has_few_cpus": attr.bool(doc = "Whether one pool of persistent workers can keep all CPUs busy."),
        "is_local": attr.bool(doc = "Whether actions read the install in place, instead of as declared inputs."),
        "never_split": attr.string_list(doc = "The GPU targets that clang cannot compile separately."),
        "openmp": attr.label(doc = "The library that host code with OpenMP depends on."),
        "runtime": attr.label(doc = "The library that all HIP code depends on."),
        "settings": attr.label(allow_single_file = True, doc = "What the actions know of the install."),
        "strips": attr.bool(doc = "Whether --strip is always."),
        "supports_split_compile": attr.bool(doc = "Whether clang can compile each GPU target separately."),
        "system_includes_hash": attr.string(doc = "A hash of the names in the system's include directories."),
        "_compress": attr.label(default = Label(":compress")),
        "_copt": attr.label(default = Label(":copt")),
        "_verify": attr.label(default = Label(":verify")),
    },
)
