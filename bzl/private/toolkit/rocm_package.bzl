"""The targets of a toolkit's //rocm package. docs/labels.md describes them."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":private/flags.bzl", "bool_flag", "string_flag")
load(":private/names.bzl", "TOOLKIT_TAG", "display_repository")
load(":private/toolkit/component.bzl", "component_library")
load(":private/toolkit/crosstool_check.bzl", "crosstool_check")
load(":private/toolkit/link_options.bzl", "declare_link_options")
load(":private/toolkit/runfiles.bzl", "NO_LABELS")

_PRIVATE = ["//visibility:private"]

def _declare_flags():
    native.config_setting(name = "using_hipcc", define_values = {"using_rocm_hipcc": "true"})
    bool_flag(name = "use_rocm_hermetic_rpath", build_setting_default = False)
    string_flag(name = "rocm_path_type", build_setting_default = "system", values = ["hermetic", "link_only", "multiple", "system"])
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

def _declare_headers(rocm, headers, link_options):
    native.filegroup(name = "headers", srcs = headers + ["rocm/rocm_config.h"], visibility = _PRIVATE)
    cc_library(name = "rocm_config", hdrs = ["rocm/rocm_config.h"], includes = ["."], tags = [TOOLKIT_TAG])
    cc_library(
        name = "rocm_headers",
        hdrs = [":headers"],
        defines = rocm.defines,
        features = ["-parse_headers"],
        includes = [".", "rocm/include"] + rocm.includes,
        tags = [TOOLKIT_TAG],
        deps = [":rocm_rpath"] + rocm.header_deps,
    )
    cc_library(name = "rocm_rpath", tags = [TOOLKIT_TAG], deps = select({":link_only": [], "//conditions:default": [":rpath"]}))
    declare_link_options(link_options, "rpath", select({":build_hermetic": rocm.hermetic_rpaths + rocm.rpaths, "//conditions:default": rocm.rpaths}))

def _declare_filegroups(rocm, libraries, headers):
    native.filegroup(name = "rocm_root", srcs = rocm.bundler)
    native.filegroup(name = "rocminfo", srcs = rocm.rocminfo, data = [":hsa_runtime_runfiles"])

    # What actions read of a pinned toolkit. They read a local install where it is.
    native.filegroup(name = "toolkit_files", srcs = rocm.toolkit + (headers + [":hip_runfiles"] if rocm.toolkit else []))
    tools = native.glob(
        ["rocm_dist/" + pattern for pattern in [".info/*", "amdgcn/**", "bin/*", "lib/llvm*/**", "llvm/**", "share/hip/*"]],
        exclude = NO_LABELS,
        allow_empty = True,
    )
    native.filegroup(name = "toolchain_data", srcs = tools + [":toolkit_files"])
    native.filegroup(name = "all_files", srcs = [":toolchain_data"] + headers + [name + "_runfiles" for name in libraries])

def rocm_package(name, rocm, libraries, added, link_options, rbe_image, rbe_pool):
    """Declares the targets.

    Args:
      name: the library that stands for HIP and the math libraries.
      rocm: the toolkit's ROCM.
      libraries: its LIBRARIES.
      added: the names of the libraries that the workspace added.
      link_options: the rule of that name.
      rbe_image: the container image of remote executors, or "".
      rbe_pool: their pool.
    """
    native.exports_files(["build_defs.bzl", "config.bzl"])

    # Any bzl_library takes a file, while an older one refuses a rule that is not skylib's.
    native.alias(name = "build_defs_bzl", actual = "build_defs.bzl")

    if not rocm.enabled:  # no program has run, so they are empty like the rest
        libraries = {each: libraries["hip"] for each in added} | libraries
    headers = native.glob(["rocm/include/**"], exclude = NO_LABELS, allow_empty = True)
    _declare_flags()
    _declare_headers(rocm, headers, link_options)
    _declare_filegroups(rocm, libraries, headers)
    for component, library in libraries.items():
        component_library(component, library, rocm.unwanted_kernels, link_options)
    component_library("openmp", rocm.openmp, [], link_options)
    native.alias(name = "hip_runtime", actual = ":hip")
    native.alias(name = "rocprofiler-sdk", actual = ":rocprofiler_sdk", tags = ["manual"])
    cc_library(name = name, tags = ["manual"], textual_hdrs = [":headers"], deps = [":rocm_headers"] + rocm.umbrella)

    # Macros add these to deps, which may name :rocm_headers or :hip already.
    cc_library(name = "implicit_headers", textual_hdrs = [":headers"], deps = [":rocm_headers"])
    cc_library(name = "implicit_hip", textual_hdrs = [":headers"], deps = [":hip"])
    crosstool_check(name = "crosstool_check", repository = display_repository(native.repository_name().lstrip("@")), tags = ["manual"], visibility = _PRIVATE)
    cc_library(
        name = "implicit_crosstool_check",
        tags = ["manual"],
        textual_hdrs = select({":using_hipcc": [":crosstool_check"], "//conditions:default": []}),
    )

    native.platform(
        name = "linux_x64",
        constraint_values = ["@bazel_tools//tools/cpp:clang", "@platforms//cpu:x86_64", "@platforms//os:linux"],
        exec_properties = {"OSFamily": "Linux", "Pool": rbe_pool} | ({"container-image": "docker://" + rbe_image.removeprefix("docker://")} if rbe_image else {}),
    )
