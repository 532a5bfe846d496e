"""Writes a toolkit's repository: what rocm_config says, and BUILD files that hand it to the static rules."""

load(":private/components.bzl", "component_names")
load(":private/context.bzl", "CC_TEMPLATE", "bazel_since", "is_on", "template_substitutions", "toolkit_name", "toolkit_of", "variable", "watched", "write")
load(":private/locked.bzl", "locked_group")
load(":private/names.bzl", "DEFAULT_REPOSITORY")
load(":private/pinned.bzl", "PINNED_ATTRS")
load(":private/reply.bzl", "DRIVER", "LAUNCHER", "REPLY", "ask", "borrow")
load(":private/watch.bzl", "system_listing")

ATTRS = {
    "behaviours": attr.string_dict(doc = "Single behaviours of TensorFlow's rules, which win over compat and xla."),
    "clang_path": attr.string(doc = "The directory of the clang that compiles HIP, in place of HIP_CLANG_PATH."),
    "compat": attr.string(doc = "The generation of TensorFlow's rules to behave as, where they differ: \"tf2.15\", \"2025\" or \"2026\"."),
    "device_lib_path": attr.string(doc = "The directory of the device libraries, in place of HIP_DEVICE_LIB_PATH."),
    "distro_url": PINNED_ATTRS["distro_url"],
    "enabled": attr.bool(doc = "Turns ROCm on, on Linux, without TF_NEED_ROCM=1."),
    "lock": attr.label(doc = "A file that rocm_lock wrote, whose packages are the toolkit."),
    "rocm_path": attr.string(doc = "The install, in place of ROCM_PATH."),
    "rocm_version": attr.string(doc = "The release, in place of ROCM_CONFIG_VERSION."),
    "targets": attr.string_list(doc = "The targets, in place of TF_ROCM_AMDGPU_TARGETS."),
    "xla": attr.label(doc = "Any source file of the XLA that this workspace builds on. Its text gives the behaviours, in place of compat."),
}

# Those of the local and the remote rule.
RULE_ATTRS = ATTRS | {"libraries": attr.string(doc = "The libraries that the workspace adds, from encode_components.")}

# Each maps files of the repository to their sources in this directory.
_ALWAYS = {
    "hip/BUILD": "templates/hip/hip.BUILD",
    "rocm/BUILD": "templates/rocm/rocm.BUILD",
    "rocm/build_defs.bzl": "templates/rocm/build_defs.bzl",
    "rocm/cc.bzl": "templates/" + CC_TEMPLATE,
    "rocm/rules.bzl": "templates/rocm/rules.bzl",
}
_ON = {
    "crosstool/BUILD": "templates/crosstool/crosstool.BUILD",
    "crosstool/toolchain_config.bzl": "templates/crosstool/toolchain_config.bzl",
}
_PRECOMPILED = {"precompiled/BUILD": "templates/precompiled/precompiled.BUILD"}
_OFF = {
    "crosstool/BUILD": "templates/crosstool/off.BUILD",
    "rocm/config.bzl": "off/config.bzl",
    "rocm/rocm/rocm_config.h": "off/rocm_config.h",
}

_GROUP = {
    "rocm/BUILD": "templates/rocm/group.BUILD",
    "rocm/cc.bzl": _ALWAYS["rocm/cc.bzl"],
    "rocm/rules.bzl": _ALWAYS["rocm/rules.bzl"],
}

def _precompiles(ctx):
    """Whether rocm_library has precompiled headers. They need the hub, and cc_library's additional_compiler_inputs."""
    has_hub = ctx.name.endswith(DEFAULT_REPOSITORY) or toolkit_name(ctx)
    return bool(has_hub and bazel_since(6, 4) and not hasattr(ctx.attr, "_remote") and is_on(ctx))

def _cpu_count(ctx):
    cpus = ctx.path("/sys/devices/system/cpu")
    return len([entry for entry in cpus.readdir() if entry.basename.removeprefix("cpu").isdigit()]) if cpus.exists else 0

def _environment(ctx, listing):
    """Returns the constants that must be right with ROCm off too, when no binary runs."""
    constants = {
        "ADDED_LIBRARIES": component_names(ctx.attr.libraries),
        "CPU_COUNT": _cpu_count(ctx),
        "CUDA": variable(ctx, "TF_NEED_CUDA") == "1",
        "PRECOMPILES": _precompiles(ctx),
        "RBE_IMAGE": variable(ctx, "TF_ROCM_RBE_DOCKER_IMAGE"),
        "RBE_MULTI_GPU_POOL": variable(ctx, "TF_ROCM_RBE_MULTI_GPU_POOL") or "linux_x64_multigpu",
        "RBE_POOL": variable(ctx, "TF_ROCM_RBE_POOL") or "default",
        "RBE_SINGLE_GPU_POOL": variable(ctx, "TF_ROCM_RBE_SINGLE_GPU_POOL") or "linux_x64_gpu",
        "SYCL": variable(ctx, "TF_NEED_SYCL") == "1",
        "SYSTEM_LISTING": listing,
    }
    lines = ["\"\"\"Written by rocm_configure.\"\"\"", ""] + ["{} = {}".format(name, repr(value)) for name, value in constants.items()]
    return "\n".join(lines) + "\n"

def _write_files(ctx, reply):
    for name, text in reply["files"].items():
        write(ctx, name, text, executable = text.startswith("#!/"))
    for name, target in reply["links"].items():
        ctx.symlink(target, name)

def _write_reply(ctx):
    borrows = variable(ctx, "TF_ROCM_CONFIG_REPO") and not hasattr(ctx.attr, "_remote") and not toolkit_name(ctx)
    reply, tool = borrow(ctx) if borrows else ask(ctx)
    _write_files(ctx, reply)
    for name in [DRIVER, LAUNCHER]:
        ctx.symlink(tool, name)
    write(ctx, REPLY, json.encode({key: reply[key] for key in ["schema", "layout", "repository", "files", "links"]}))
    if reply["notice"]:
        print("ROCm:\n" + reply["notice"])  # buildifier: disable=print

def configure(ctx):
    """The implementation of the local and the remote rule.

    Args:
      ctx: its context.
    """
    on = hasattr(ctx.attr, "_remote") or is_on(ctx)

    # A new label may start the rule again, so all are resolved before rocm_config runs.
    sources = {name: watched(ctx, Label(":private/" + source)) for name, source in (_ALWAYS | (_ON if on else _OFF) | (_PRECOMPILED if _precompiles(ctx) else {})).items()}
    listing = system_listing(ctx) if on and not hasattr(ctx.attr, "_remote") else ""
    if on:
        _write_reply(ctx)
    else:
        write(ctx, "rocm/hip/include/hip/hip_runtime.h", "")
    for name, source in sources.items():
        ctx.template(name, source, template_substitutions(), executable = False)
    write(ctx, "rocm/environment.bzl", _environment(ctx, listing))
    write(ctx, "rocm/empty.a", "!<arch>\n")
    write(ctx, "BUILD", "")

def configure_group(ctx):
    """The implementation of the rule for one group of a lock's libraries.

    Args:
      ctx: its context.
    """
    sources = {name: watched(ctx, Label(":private/" + source)) for name, source in _GROUP.items()}
    write(ctx, "BUILD", "")
    if not locked_group(ctx):  # "bazel sync" fetches every repository, needed or not
        return
    _write_files(ctx, ask(ctx)[0])
    for name, source in sources.items():
        ctx.template(name, source, template_substitutions() | {"\"TOOLKIT\"": repr(toolkit_of(ctx))}, executable = False)
    write(ctx, "rocm/empty.a", "!<arch>\n")
