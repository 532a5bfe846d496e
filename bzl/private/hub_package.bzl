"""`@rocm` holds aliases that follow the `toolkit` flag.

Bazel loads only the branch of a `select` that is taken, so a build never fetches a toolkit that is not selected.

| Target | Kind | Meaning |
|---|---|---|
| `hip`, `rocblas`, `miopen`, ... | library | That library of the selected toolkit. With ROCm off it is incompatible, so wildcards skip what depends on it |
| `cuda_runtime`, `cublas`, `thrust`, ... | library | [CUDA's headers](cuda.md#libraries) over the toolkit's library |
| `has_gpu` | condition | Tests have a GPU, as the `gpu` flag decides |
| `gfx90a`, `gfx1100`, ... | condition | The processor is among the targets of the `targets` flag, or else of the toolkit. Several can hold at once |
"""

load(":private/flags.bzl", "FlagInfo", "flag_name")
load(":private/hip/cuda_headers.bzl", "cuda_headers")
load(":private/hip/host_toolchain.bzl", "host_toolchain")
load(":private/hip/import.bzl", "hip_import")
load(":private/hip/precompiled_headers.bzl", "shared_precompiled_headers")
load(":private/hip/user_runtime.bzl", "user_runtime")
load(":private/messages.bzl", "fail_with_fix")
load(":private/names.bzl", "hub_label")
load(":private/tables.bzl", "CUDA_LIBRARIES", "LIBRARY_NAMES", "PROCESSORS", "RELOCATABLE_LIBRARIES")

visibility("private")

_PRIVATE = ["//visibility:private"]

# The value of _selected_toolkit when ROCm is off. No toolkit can have this name.
_OFF = "(off)"

# Further names that rules_cuda and TensorFlow have for CUDA's libraries.
_CUDA_ALIASES = {"cublasLt": "cublaslt", "cuda": "cuda_runtime", "cuda_driver": "cuda_runtime", "cuda_headers": "cuda_runtime", "cudart": "cuda_runtime"}

def _selected_toolkit_impl(ctx):
    flag = ctx.attr._toolkit
    name = flag[FlagInfo].value
    if name not in ctx.attr.repositories:
        fail_with_fix(
            "{} is {}, and no toolkit has that name. The toolkits are: {}.".format(flag_name(flag.label), repr(name), ", ".join(ctx.attr.repositories)),
            "to add one, call rocm.toolkit in the root MODULE.bazel, or pass toolkits to rocm_configure",
        )
    is_on = ctx.attr._enable[FlagInfo].value and ctx.attr.repositories[name] != ""
    return [config_common.FeatureFlagInfo(value = (ctx.attr.value_if_on or name) if is_on else _OFF)]

_selected_toolkit = rule(
    implementation = _selected_toolkit_impl,
    doc = "Tells a config_setting which toolkit the flag selects. It fails if no toolkit has that name.",
    attrs = {
        "repositories": attr.string_dict(),
        "value_if_on": attr.string(doc = "The value to give instead of the toolkit's name, if the toolkit is on."),
        "_enable": attr.label(default = Label(":enable")),
        "_toolkit": attr.label(default = Label(":toolkit")),
    },
)

def _declare_cuda_libraries(added_libraries):
    """Both copies of the hub point to the targets of the rules' copy, so that a compile gets one set of headers."""
    for library, row in CUDA_LIBRARIES.items():
        deps = ["cuda/" + dep if dep in CUDA_LIBRARIES else dep for dep in row.deps]
        cuda_headers(name = "cuda/" + library, library = library, tags = ["manual"], deps = deps)
    for alias, library in ({library: library for library in CUDA_LIBRARIES} | _CUDA_ALIASES).items():
        if alias not in added_libraries:
            native.alias(name = alias, actual = hub_label("cuda/" + library), tags = ["manual"])

def hub_package(name, repositories, added_libraries, binary):
    """Declares the targets of the hub.

    Args:
      name: the prefix of the internal targets.
      repositories: a dict from each toolkit's name to its repository, or to "" if the toolkit is off.
      added_libraries: the names of the libraries that the workspace added.
      binary: the label of rocm_config.
    """
    enabled_repositories = {toolkit: repository for toolkit, repository in repositories.items() if repository}
    _selected_toolkit(name = name + "_toolkit", repositories = repositories, visibility = _PRIVATE)
    _selected_toolkit(name = name + "_state", repositories = repositories, value_if_on = "on", visibility = _PRIVATE)
    native.config_setting(name = "is_enabled", flag_values = {name + "_state": "on"})
    native.config_setting(name = name + "_never", flag_values = {name + "_state": "never"})
    for toolkit in enabled_repositories:
        native.config_setting(name = "toolkit_" + toolkit, flag_values = {name + "_toolkit": toolkit})

    # With ROCm off, the aliases point here, so that whatever depends on them is skipped. The select keeps an unknown toolkit an error.
    native.filegroup(
        name = name + "_off",
        target_compatible_with = select({":is_enabled": [], "//conditions:default": ["@platforms//:incompatible"]}),
    )

    def alias_by_toolkit(alias, package, if_off, tags = [], actual = None):
        branches = {":toolkit_" + toolkit: "@{}//{}:{}".format(repository, package, actual or alias) for toolkit, repository in enabled_repositories.items()}
        native.alias(name = alias, actual = select(branches | {"//conditions:default": if_off}), tags = tags)

    libraries = ["hip_runtime", "rocm", "rocm_config", "rocm_headers", "rocprofiler-sdk"] + LIBRARY_NAMES
    for library in libraries + [added for added in added_libraries if added not in libraries]:
        if library not in RELOCATABLE_LIBRARIES or library in added_libraries:
            alias_by_toolkit(library, "rocm", name + "_off", tags = [] if library == "hip" else ["manual"])  # A toolkit may lack any library but HIP.
            continue
        for suffix, actual in [("_archive", library + "_archive"), ("_headers", library)]:
            alias_by_toolkit(library + suffix, "rocm", name + "_off", actual = actual, tags = ["manual"])
        hip_import(name = library, rdc = True, static_library = library + "_archive", tags = ["manual"], deps = [library + "_headers"])
    _declare_cuda_libraries(added_libraries)
    alias_by_toolkit("gpu_targets", "hip", name + "_never", tags = ["manual"])
    alias_by_toolkit(name + "_action", "hip", name + "_off", actual = "action", tags = ["manual"])
    user_runtime(name = name + "_user_runtime", action = name + "_action", gpu_targets = "gpu_targets", tags = ["LINKABLE_MORE_THAN_ONCE", "manual"])
    for condition in ["has_gpu"] + PROCESSORS:
        alias_by_toolkit(condition, "hip", name + "_never")
    for target in ["compiler", "runtime"]:
        alias_by_toolkit(target, "hip", name + "_off")
    alias_by_toolkit("emulator", "hip", name + "_off", tags = ["manual"])
    native.exports_files(["bazel.bzl", "cc.bzl"], visibility = _PRIVATE)  # The API reference is extracted from files that load them.
    native.alias(name = name + "_binary", actual = binary, tags = ["manual"])
    host_toolchain(name = "host_toolchain", tags = ["LINKABLE_MORE_THAN_ONCE", "manual"])
    shared_precompiled_headers(name = "precompiled_headers", tags = ["manual"])
    native.toolchain(name = "toolchain", target_settings = [":is_enabled"], toolchain = ":compiler", toolchain_type = Label(":toolchain_type"))
