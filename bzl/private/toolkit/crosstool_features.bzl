"""The features of //crosstool's C++ toolchain. Bazel adds the usual flags for inputs, outputs, includes and PIC."""

load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "with_feature_set")

visibility("private")

_CXX_ACTIONS = ["c++-compile", "c++-header-parsing", "c++-module-codegen", "c++-module-compile", "linkstamp-compile", "lto-backend"]
_COMPILE_ACTIONS = _CXX_ACTIONS + ["assemble", "c-compile", "preprocess-assemble"]
_LINK_ACTIONS = ["c++-link-dynamic-library", "c++-link-executable", "c++-link-nodeps-dynamic-library"]

_DEFINES = ["-DTENSORFLOW_USE_ROCM=1", "-DEIGEN_USE_HIP", "-DUSE_ROCM", "-D__HIP_PLATFORM_AMD__", "-D__HIP_PLATFORM_HCC__"]
_REDACT_TIMESTAMPS = ["-Wno-builtin-macro-redefined"] + ["-D{}=\"redacted\"".format(name) for name in ["__DATE__", "__TIME__", "__TIMESTAMP__"]]

def _flags(actions, flags, when = [], unless = [], **group):
    return flag_set(
        actions = actions,
        flag_groups = [flag_group(flags = flags, **group)] if flags else [],
        with_features = [with_feature_set(features = when, not_features = unless)] if when or unless else [],
    )

def _flags_for_each(actions, flags, variable, **kwargs):
    return _flags(actions, flags, iterate_over = variable, expand_if_available = variable, **kwargs)

def _enabled_feature(name, *flag_sets):
    return feature(name = name, enabled = True, flag_sets = list(flag_sets))

def toolchain_features(crosstool, rpaths):
    """Returns the features, in the order of their flags.

    Args:
      crosstool: CROSSTOOL of the toolkit's config.bzl.
      rpaths: the linker flags that let a program find the HIP runtime.

    Returns:
      A list of features.
    """
    return [feature(name = name) for name in ["compiler_param_file", "dbg", "fastbuild", "no_solib_rpaths", "opt"]] + [
        feature(name = "gcc_quoting_for_param_files", enabled = True),  # The driver reads param files as gcc does.
        feature(name = "supports_dynamic_linker", enabled = True),
        feature(name = "supports_pic", enabled = True),
        feature(name = "supports_start_end_lib", enabled = crosstool.start_end_lib),
        _enabled_feature(
            "default_compile_flags",
            _flags(_COMPILE_ACTIONS, _DEFINES + ["-U_FORTIFY_SOURCE", "-fstack-protector", "-fno-omit-frame-pointer"]),
            _flags(_COMPILE_ACTIONS, ["-g"], when = ["dbg"]),
            _flags(_COMPILE_ACTIONS, ["-g0", "-O2", "-D_FORTIFY_SOURCE=1", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"], when = ["opt"]),
            _flags(_CXX_ACTIONS, crosstool.cxx_flags),
        ),
        _enabled_feature("user_compile_flags", _flags_for_each(_COMPILE_ACTIONS, ["%{user_compile_flags}"], "user_compile_flags")),
        _enabled_feature("unfiltered_compile_flags", _flags(_COMPILE_ACTIONS, crosstool.compile_flags + _REDACT_TIMESTAMPS)),
        _enabled_feature(
            "default_link_flags",
            _flags(_LINK_ACTIONS, crosstool.link_flags + ["-Wl,--no-as-needed", "-Wl,-z,relro,-z,now"]),
            _flags(_LINK_ACTIONS, ["-Wl,--gc-sections"], when = ["opt"]),
        ),
        _enabled_feature(
            "runtime_library_search_directories",
            _flags_for_each(
                _LINK_ACTIONS,
                ["-Xlinker", "-rpath", "-Xlinker", "$ORIGIN/%{runtime_library_search_directories}"],
                "runtime_library_search_directories",
                unless = ["no_solib_rpaths"],
            ),
        ),
        _enabled_feature("user_link_flags", _flags_for_each(_LINK_ACTIONS, ["%{user_link_flags}"], "user_link_flags")),

        # TensorFlow's kernels depend only on HIP's headers, so the toolchain links the runtime. A program that never calls it does not load it.
        _enabled_feature("link_hip", _flags(_LINK_ACTIONS, crosstool.hip_flags + rpaths, unless = ["fully_static_link"])),
        _enabled_feature("default_link_libs", _flags(_LINK_ACTIONS, ["-lstdc++", "-lm"])),
    ]
