"""The `//rocm` package of a toolkit holds its libraries and headers, and these flags. With ROCm off it has the same names.

| Flag | Effect | Condition that then holds |
|---|---|---|
| `--define=using_rocm_hipcc=true` | Turns `if_rocm` on | `using_hipcc` |
| `rocm_path_type=system` | The default: the rpath names the install's library directories | |
| `rocm_path_type=multiple` | The same | `multiple_rocm_paths` |
| `rocm_path_type=hermetic`, or `use_rocm_hermetic_rpath` | The rpath names the runfiles first | `build_hermetic` |
| `rocm_path_type=link_only` | No rpath, as for a wheel | `link_only` |
"""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":private/flags.bzl", "bool_flag", "string_flag")
load(":private/names.bzl", "RPATH_TYPES", "TOOLKIT_TAG", "canonical_label", "display_repository")
load(":private/tables.bzl", "RELOCATABLE_LIBRARIES")
load(":private/toolkit/component.bzl", "component_library")
load(":private/toolkit/crosstool_check.bzl", "crosstool_check")
load(":private/toolkit/group_package.bzl", "GROUP_HEADERS")
load(":private/toolkit/link_options.bzl", "declare_link_options")
load(":private/toolkit/runfiles.bzl", "INVALID_LABEL_PATTERNS")

visibility("private")

_PRIVATE = ["//visibility:private"]

def _declare_flags(takes_flag_aliases):
    native.config_setting(name = "using_hipcc", define_values = {"using_rocm_hipcc": "true"})
    bool_flag(name = "use_rocm_hermetic_rpath", build_setting_default = False)
    if takes_flag_aliases:  # One flag then serves all toolkits, and none has to fetch another to read it.
        native.alias(name = "rocm_path_type", actual = Label(":rocm_path_type"))
    else:
        string_flag(name = "rocm_path_type", build_setting_default = "system", values = RPATH_TYPES)
    for name, flag, value in [
        ("hermetic_by_rpath", ":use_rocm_hermetic_rpath", "True"),
        ("hermetic_by_type", ":rocm_path_type", "hermetic"),
        ("link_only", ":rocm_path_type", "link_only"),
        ("multiple_rocm_paths", ":rocm_path_type", "multiple"),
    ]:
        native.config_setting(name = name, flag_values = {flag: value})
    native.alias(
        name = "build_hermetic",
        actual = select({":hermetic_by_rpath": ":hermetic_by_rpath", "//conditions:default": ":hermetic_by_type"}),
    )

def _unless_link_only(rpaths):
    return select({":link_only": [], "//conditions:default": rpaths})

def _declare_headers(rocm, headers, link_options):
    """Declares the header and rpath libraries, and returns the label of the headers that lie in this repository.

    For a locked toolkit those are only the core's, so that depending on them fetches no other group.
    """
    native.filegroup(name = "headers", srcs = headers + ["rocm/rocm_config.h"], visibility = _PRIVATE)
    cc_library(name = "rocm_config", hdrs = ["rocm/rocm_config.h"], includes = ["."], tags = [TOOLKIT_TAG])
    foreign_headers = native.glob(["foreign/**"], allow_empty = True)  # They refuse the ROCm in /usr/include for a downloaded toolkit.
    core_headers = "core_headers" if rocm.groups else "rocm_headers"
    cc_library(
        name = core_headers,
        hdrs = [":headers"] + foreign_headers,
        defines = rocm.defines,
        features = ["-parse_headers"],
        includes = [".", "rocm/include"] + rocm.includes + (["foreign"] if foreign_headers else []),
        tags = [TOOLKIT_TAG],
        visibility = _PRIVATE if rocm.groups else None,
        deps = rocm.header_deps + (_unless_link_only([":rpath"]) if rocm.groups else [":rocm_rpath"]),
    )
    cc_library(name = "rocm_rpath", tags = [TOOLKIT_TAG], deps = _unless_link_only([":rpath"] + [group + "_rpath" for group in rocm.groups]))
    declare_link_options(link_options, "rpath", select({":build_hermetic": rocm.hermetic_rpaths + rocm.rpaths, "//conditions:default": rocm.rpaths}))
    for name, group in rocm.groups.items():
        declare_link_options(link_options, name + "_rpath", group.rpaths)
    if rocm.groups:
        cc_library(
            name = "rocm_headers",
            tags = [TOOLKIT_TAG, "manual"],
            textual_hdrs = _header_files(rocm.groups.values()),
            deps = [core_headers, ":rocm_rpath"] + _group_labels(rocm.groups.values(), GROUP_HEADERS),
        )
    return ":" + core_headers

def _group_labels(groups, target):
    return [canonical_label(group.repository, "rocm:" + target) for group in groups]

def _header_files(groups):
    return [":headers"] + _group_labels(groups, "headers")

def _declare_group_library(name, library, groups, core_headers):
    """Declares a library of a lock's group. Bazel fetches the group's repository when it first analyses this target."""
    group = groups[library.group]
    needed = [groups[other] for other in group.needs]
    native.alias(name = name + "_runfiles", actual = _group_labels([group], name + "_runfiles")[0], tags = ["manual"], visibility = _PRIVATE)
    if name in RELOCATABLE_LIBRARIES:
        native.alias(name = name + "_archive", actual = _group_labels([group], name + "_archive")[0], tags = ["manual"])
    cc_library(
        name = name,
        defines = library.defines,
        tags = [TOOLKIT_TAG, "manual"],
        textual_hdrs = _header_files([group] + needed),
        deps = _group_labels([group], name) + _group_labels(needed, GROUP_HEADERS) + [core_headers] + library.deps + _unless_link_only([library.group + "_rpath"]),
    )

def _declare_filegroups(rocm, libraries, headers):
    native.filegroup(name = "rocm_root", srcs = rocm.bundler)
    native.filegroup(name = "rocminfo", srcs = rocm.rocminfo, data = [":hsa_runtime_runfiles"])

    # The inputs that actions need of a downloaded toolkit. For a local install this is empty, since actions read it in place.
    native.filegroup(name = "toolkit_compiler_files", srcs = rocm.compiler_files)
    native.filegroup(name = "toolkit_files", srcs = rocm.compiler_files + rocm.toolkit + (headers + [":hip_runfiles"] if rocm.toolkit else []))
    tools = native.glob(
        ["rocm_dist/" + pattern for pattern in [".info/*", "amdgcn/**", "bin/*", "lib/llvm*/**", "llvm/**", "share/hip/*"]],
        exclude = INVALID_LABEL_PATTERNS,
        allow_empty = True,
    )
    native.filegroup(name = "toolchain_data", srcs = tools + rocm.launchers + [":toolkit_files"])
    native.filegroup(
        name = "all_files",
        srcs = [":toolchain_data"] + headers + _group_labels(rocm.groups.values(), "headers") + [name + "_runfiles" for name in libraries],
    )

def rocm_package(name, rocm, libraries, added_libraries, link_options, rbe_image, rbe_pool, takes_flag_aliases):
    """Declares the targets of a toolkit's //rocm package.

    Args:
      name: the name of the library that stands for HIP and the math libraries.
      rocm: ROCM of the toolkit's config.bzl.
      libraries: LIBRARIES of that file.
      added_libraries: the names of the libraries that the workspace added.
      link_options: the rule from link_options_rule.
      rbe_image: the container image of the remote executors, or "".
      rbe_pool: the pool of the remote executors.
      takes_flag_aliases: whether this Bazel takes an alias of a flag on its command line.
    """
    native.exports_files(["build_defs.bzl", "config.bzl"])
    native.exports_files(["environment.bzl"], visibility = _PRIVATE)  # The API reference is extracted from files that load it.

    # This is an alias of the file, because an older bzl_library rejects any dependency but a file or another bzl_library.
    native.alias(name = "build_defs_bzl", actual = "build_defs.bzl")

    if not rocm.enabled:  # rocm_config has not run, so the added libraries get an empty entry, as HIP has.
        libraries = {added: libraries["hip"] for added in added_libraries} | libraries
    headers = native.glob(["rocm/include/**"], exclude = INVALID_LABEL_PATTERNS, allow_empty = True)
    _declare_flags(takes_flag_aliases)
    core_headers, all_header_files = _declare_headers(rocm, headers, link_options), _header_files(rocm.groups.values())
    native.alias(name = "gpu_targets", actual = "//hip:gpu_targets", tags = ["manual"], visibility = None if rocm.groups else _PRIVATE)
    _declare_filegroups(rocm, libraries, headers)
    for component, library in libraries.items():
        if library.group:
            _declare_group_library(component, library, rocm.groups, core_headers)
        else:
            component_library(component, library, rocm.unwanted_kernels, link_options, core_headers)
    component_library("openmp", rocm.openmp, [], link_options, core_headers)
    native.alias(name = "hip_runtime", actual = ":hip")
    native.alias(name = "rocprofiler-sdk", actual = ":rocprofiler_sdk", tags = ["manual"])
    cc_library(name = name, tags = ["manual"], textual_hdrs = all_header_files, deps = [":rocm_headers"] + rocm.umbrella)

    # Macros add these to deps. They need names of their own, because Bazel rejects a label that is in deps twice.
    cc_library(name = "implicit_headers", textual_hdrs = all_header_files, deps = [":rocm_headers"])
    cc_library(name = "implicit_hip", textual_hdrs = [":headers"], deps = [":hip"])
    repository = native.repo_name() if hasattr(native, "repo_name") else native.repository_name().lstrip("@")
    crosstool_check(name = "crosstool_check", repository = display_repository(repository), tags = ["manual"], visibility = _PRIVATE)
    cc_library(
        name = "implicit_crosstool_check",
        tags = ["manual"],
        textual_hdrs = select({":using_hipcc": [":crosstool_check"], "//conditions:default": []}),
    )

    native.platform(
        name = "linux_x64",
        constraint_values = ["@bazel_tools//tools/cpp:clang", "@platforms//cpu:x86_64", "@platforms//os:linux"],
        exec_properties = {"OSFamily": "Linux", "Pool": rbe_pool} | (
            {"container-image": "docker://" + rbe_image.removeprefix("docker://")} if rbe_image else {}
        ),
    )
