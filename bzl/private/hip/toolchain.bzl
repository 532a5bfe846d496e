"""The toolchain of the HIP rules."""

load(":private/flags.bzl", "FlagInfo")
load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo")

visibility("private")

def _options(flag):
    return [option for option in flag[FlagInfo].value if option]

def _hip_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(
        copts = _options(ctx.attr._copt) or _options(ctx.attr.toolkit_copt_flag),
        driver = ctx.file.driver,
        driver_files = depset(ctx.files.driver_files),
        files = depset(ctx.files.files),
        gpu_targets = ctx.attr.gpu_targets[GpuTargetsInfo],
        is_local = ctx.attr.is_local,
        never_split = ctx.attr.never_split,
        openmp = ctx.attr.openmp,
        runtime = ctx.attr.runtime,
        supports_split_compile = ctx.attr.supports_split_compile,
        system_includes_hash = ctx.attr.system_includes_hash,
        worker_pools = ctx.attr.worker_pools,
    )]

hip_toolchain = rule(
    implementation = _hip_toolchain_impl,
    doc = "Provides the driver, the GPU targets and the runtime of one toolkit.",
    attrs = {
        "driver": attr.label(allow_single_file = True, doc = "rocm_config, under the driver's name."),
        "driver_files": attr.label_list(doc = "The driver and its settings."),
        "files": attr.label_list(doc = "The inputs of every action."),
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "is_local": attr.bool(doc = "Whether actions read the install in place, instead of as declared inputs."),
        "never_split": attr.string_list(doc = "The GPU targets that clang cannot compile separately."),
        "openmp": attr.label(doc = "The library that host code with OpenMP depends on."),
        "runtime": attr.label(doc = "The library that all HIP code depends on."),
        "supports_split_compile": attr.bool(doc = "Whether clang can compile each GPU target separately."),
        "system_includes_hash": attr.string(doc = "A hash of the names in the system's include directories."),
        "toolkit_copt_flag": attr.label(providers = [FlagInfo], doc = "The copt flag of the toolkit's //hip package."),
        "worker_pools": attr.int(doc = "How many pools of persistent workers share the actions."),
        "_copt": attr.label(default = Label(":copt")),
    },
)
