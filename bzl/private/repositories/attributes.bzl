"""The attributes that users give to rocm.configure, rocm.toolkit and their WORKSPACE forms."""

visibility("private")

# These go to the rule that runs rocm_config, and apply to any toolkit.
_INSTALL_ATTRS = {
    "clang_path": attr.string(doc = "The directory of the clang that compiles HIP. Overrides `HIP_CLANG_PATH`."),
    "device_lib_path": attr.string(doc = "The directory of the device libraries' bitcode. Overrides `HIP_DEVICE_LIB_PATH`."),
    "distro_url": attr.string(doc = """The URL of an archive of ROCm, which Bazel downloads and uses instead of a local install.
        It needs `distro_hash`. Overrides `ROCM_DISTRO_URL`."""),
    "lock": attr.label(doc = """A lock file that `rocm_lock` wrote. Bazel downloads its packages and uses them instead of a local install.
        Set at most one of `lock`, `distro_url` and `rocm_path`."""),
    "rocm_path": attr.string(doc = "The root of the ROCm install. A relative path starts at the workspace. Overrides `ROCM_PATH`."),
    "rocm_version": attr.string(doc = "The ROCm release, for an install that records none. Overrides `ROCM_CONFIG_VERSION`."),
    "targets": attr.string_list(doc = "The GPU targets to build for, such as `gfx90a` or `gfx942:xnack+`. Overrides `TF_ROCM_AMDGPU_TARGETS`."),
}

# These go to the same rule, for the default toolkit only. A named toolkit is on whenever the flag
# selects it, and TensorFlow uses only the default one.
_DEFAULT_TOOLKIT_ATTRS = {
    "behaviours": attr.string_dict(doc = "Sets single behaviours of TensorFlow's ROCm rules, by name. They override `compat` and `xla`."),
    "compat": attr.string(doc = "The generation of TensorFlow's ROCm rules to behave as, where the generations differ: `tf2.15`, `2025` or `2026`."),
    "enabled": attr.bool(doc = "Turns ROCm on without `TF_NEED_ROCM=1`. It has no effect outside Linux."),
    "xla": attr.label(doc = """Any source file of the XLA that the workspace downloads. The behaviours are then read from the text
        of that XLA's ROCm rules. Overrides `compat`."""),
}

# These go to the rule that decides what to download.
ARCHIVE_ATTRS = {
    "distro_hash": attr.string(doc = "The SHA-256 of `distro_url`, in hexadecimal or as `sha256-BASE64`. It takes the place of `ROCM_DISTRO_HASH`."),
    "distro_links": attr.string_list(doc = """Symbolic links to create in the unpacked `distro_url`, each as `target:link`, both relative to
        the top of the archive. It takes the place of `ROCM_DISTRO_LINKS`."""),
}

# These go to the rule that provides rocm_config.
BINARY_ATTRS = {
    "binary": attr.label(doc = """A `rocm_config` binary to use instead of the prebuilt one or a build from source. It must be a source file,
        not the output of a rule. `ROCM_CONFIG_BIN` overrides it."""),
    "go_sdk": attr.label(doc = "The `ROOT` file of a rules_go SDK, such as `@go_sdk//:ROOT`. It builds `rocm_config` instead of the `go` on `PATH`."),
}

CONFIGURE_TAG_ATTRS = _INSTALL_ATTRS | ARCHIVE_ATTRS | _DEFAULT_TOOLKIT_ATTRS | BINARY_ATTRS

# The attributes of the rule that runs "rocm_config downloads".
DOWNLOAD_ATTRS = {name: CONFIGURE_TAG_ATTRS[name] for name in ["distro_hash", "distro_links", "distro_url", "lock", "rocm_path", "xla"]}

TOOLKIT_TAG_ATTRS = _INSTALL_ATTRS | ARCHIVE_ATTRS

# The attributes of every repository rule that runs "rocm_config configure".
CONFIGURE_RULE_ATTRS = _INSTALL_ATTRS | _DEFAULT_TOOLKIT_ATTRS | {
    "libraries": attr.string(doc = "The libraries that the workspace adds, from encode_libraries."),
}
