"""The rule behind CUDA's labels in the hub. An action derives a library's headers from ROCm's, so a lock fetches nothing for it before a build needs it."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/configuration.bzl", "write_cuda_headers")
load(":private/flags.bzl", "FlagInfo", "flag_name")
load(":private/hip/find_toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_cc_toolchain", "find_hip_toolchain")
load(":private/messages.bzl", "fail_with_fix")
load(":private/tables.bzl", "CUDA_LIBRARIES")

visibility("private")

def _compute_capability(flag):
    """Returns 86 for "86", "8.6", "sm_86" or "compute_86"."""
    text = flag[FlagInfo].value
    digits = text.lower().removeprefix("sm_").removeprefix("compute_").replace(".", "")
    if not digits.isdigit() or len(digits) not in [2, 3] or digits.startswith("0"):
        fail_with_fix("{} is {}".format(flag_name(flag.label), repr(text)), "give one compute capability, such as 61 or sm_80")
    return int(digits)

def _cuda_headers_impl(ctx):
    deps = cc.common.merge_cc_infos(cc_infos = [dep[cc.info] for dep in ctx.attr.deps])
    dirs = CUDA_LIBRARIES[ctx.attr.library].dirs
    is_read = lambda file: file.path.partition("/rocm/rocm/include/")[2].partition("/")[0] in dirs
    rocm_headers = [file for file in deps.compilation_context.headers.to_list() if is_read(file)]
    directory = ctx.actions.declare_directory(ctx.label.name + "/include")
    write_cuda_headers(ctx.actions, find_hip_toolchain(ctx), directory, ctx.attr.library, _compute_capability(ctx.attr._arch), rocm_headers)

    # Thrust's headers have the names of rocThrust's, so they must come before ROCm's whatever the order of deps.
    search = "includes" if ctx.attr.library in dirs else "system_includes"
    context, _ = cc.common.compile(
        name = ctx.label.name,
        compilation_contexts = [dep[cc.info].compilation_context for dep in ctx.attr.deps],
        public_hdrs = [directory],
        **(find_cc_toolchain(ctx) | {search: [directory.path]})
    )
    return [
        cc.info(compilation_context = context, linking_context = deps.linking_context),
        DefaultInfo(files = depset([directory]), runfiles = ctx.runfiles().merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])),
    ]

cuda_headers = rule(
    implementation = _cuda_headers_impl,
    doc = "One library of CUDA, as headers over ROCm's.",
    attrs = TOOLCHAIN_ATTRS | {
        "deps": attr.label_list(providers = [cc.info]),
        "library": attr.string(doc = "A key of CUDA_LIBRARIES."),
        "_arch": attr.label(default = Label(":cuda_arch")),
    },
    fragments = ["cpp"],
    provides = [cc.info],
    toolchains = TOOLCHAINS,
)
