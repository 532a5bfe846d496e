"""The flags of the C++ toolchain. Bazel adds the usual ones for inputs, outputs, includes and PIC."""

load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "with_feature_set")

_CXX = ["c++-compile", "c++-header-parsing", "c++-module-codegen", "c++-module-compile", "linkstamp-compile", "lto-backend"]
_COMPILE = _CXX + ["assemble", "c-compile", "preprocess-assemble"]
_LINK = ["c++-link-dynamic-library", "c++-link-executable", "c++-link-nodeps-dynamic-library"]

_DEFINES = ["-DTENSORFLOW_USE_ROCM=1", "-DEIGEN_USE_HIP", "-DUSE_ROCM", "-D__HIP_PLATFORM_AMD__", "-D__HIP_PLATFORM_HCC__"]
_REPRODUCIBLE = ["-Wno-builtin-macro-redefined"] + ["-D{}=\"redacted\"".format(name) for name in ["__DATE__", "__TIME__", "__TIMESTAMP__"]]

def _flags(actions, flags, when = [], unless = [], **group):
    return flag_set(
        actions = actions,
        flag_groups = [flag_group(flags = flags, **group)] if flags else [],
        with_features = [with_feature_set(features = when, not_features = unless)] if when or unless else [],
    )

def _each(actions, flags, variable, **kwargs):
    return _flags(actions, flags, iterate_over = variable, expand_if_available = variable, **kwargs)

def _always(name, *flag_sets):
    return feature(name = name, enabled = True, flag_sets = list(flag_sets))

def toolchain_features(crosstool, rpaths):
    """Returns the features, in the order of their flags.

    Args:
      crosstool: the toolkit's CROSSTOOL.
      rpaths: the flags that let a program find HIP.

    Returns:
      A list of features.
    """
    return [feature(name = name) for name in ["compiler_param_file", "dbg", "fastbuild", "gcc_quoting_for_param_files", "no_solib_rpaths", "opt"]] + [
        feature(name = "supports_dynamic_linker", enabled = True),
        feature(name = "supports_pic", enabled = True),
        feature(name = "supports_start_end_lib", enabled = crosstool.start_end_lib),
        _always(
            "default_compile_flags",
            _flags(_COMPILE, _DEFINES + ["-U_FORTIFY_SOURCE", "-fstack-protector", "-fno-omit-frame-pointer"]),
            _flags(_COMPILE, ["-g"], when = ["dbg"]),
            _flags(_COMPILE, ["-g0", "-O2", "-D_FORTIFY_SOURCE=1", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"], when = ["opt"]),
            _flags(_CXX, crosstool.cxx_flags),
        ),
        _always("user_compile_flags", _each(_COMPILE, ["%{user_compile_flags}"], "user_compile_flags")),
        _always("unfiltered_compile_flags", _flags(_COMPILE, crosstool.compile_flags + _REPRODUCIBLE)),
        _always(
            "default_link_flags",
            _flags(_LINK, crosstool.link_flags + ["-Wl,--no-as-needed", "-Wl,-z,relro,-z,now"]),
            _flags(_LINK, ["-Wl,--gc-sections"], when = ["opt"]),
        ),
        _always(
            "runtime_library_search_directories",
            _each(
                _LINK,
                ["-Xlinker", "-rpath", "-Xlinker", "$ORIGIN/%{runtime_library_search_directories}"],
                "runtime_library_search_directories",
                unless = ["no_solib_rpaths"],
            ),
        ),
        _always("user_link_flags", _each(_LINK, ["%{user_link_flags}"], "user_link_flags")),

        # TensorFlow's kernels depend on HIP's headers alone. A program that calls none of it does not load it.
        _always("link_hip", _flags(_LINK, crosstool.hip_flags + rpaths, unless = ["fully_static_link"])),
        _always("default_link_libs", _flags(_LINK, ["-lstdc++", "-lm"])),
    ]
