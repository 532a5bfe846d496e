"""Writes a toolkit's repository: the files that rocm_config returns, and BUILD files that pass their data to the macros of toolkit/."""

load(":private/names.bzl", "ACTION", "DRIVER")
load(":private/repositories/added_libraries.bzl", "added_library_names")
load(":private/repositories/attributes.bzl", "CONFIGURE_RULE_ATTRS")
load(":private/repositories/context.bzl", "bazel_at_least", "getenv", "is_remote", "is_rocm_enabled", "write_file")
load(":private/repositories/download.bzl", "read_group")
load(":private/repositories/reply.bzl", "REPLY_FILE", "reply_of_config_repo", "run_configure")
load(":private/repositories/siblings.bzl", "TOOLKIT_NAME_ATTR", "toolkit_canonical_name", "toolkit_name")
load(":private/repositories/templates.bzl", "CC_API_TEMPLATE", "resolve_templates", "write_templates")
load(":private/repositories/watch.bzl", "PER_GPU_VARIABLES", "read_system_includes_hash")
load(":private/tables.bzl", "VARIABLES")

visibility("private")

# Each of these maps files of the repository to their templates.
_RULE_FILES = {
    "rocm/cc.bzl": CC_API_TEMPLATE,
    "rocm/rules.bzl": "templates/rocm/rules.bzl",
}
_TOOLKIT_FILES = _RULE_FILES | {
    "hip/BUILD": "templates/hip/hip.BUILD",
    "rocm/BUILD": "templates/rocm/rocm.BUILD",
    "rocm/build_defs.bzl": "templates/rocm/build_defs.bzl",
}
_FILES_IF_ENABLED = {
    "crosstool/BUILD": "templates/crosstool/crosstool.BUILD",
    "crosstool/toolchain_config.bzl": "templates/crosstool/toolchain_config.bzl",
}
_FILES_IF_DISABLED = {
    "crosstool/BUILD": "templates/crosstool/off.BUILD",
    "rocm/config.bzl": "off/config.bzl",
    "rocm/rocm/rocm_config.h": "off/rocm_config.h",
}
_GROUP_FILES = _RULE_FILES | {"rocm/BUILD": "templates/rocm/group.BUILD"}

def _cpu_count(ctx):
    cpus = ctx.path("/sys/devices/system/cpu")
    return len([entry for entry in cpus.readdir() if entry.basename.removeprefix("cpu").isdigit()]) if cpus.exists else 0

def _environment_bzl(ctx, system_includes_hash):
    """Returns the text of environment.bzl. Starlark computes these constants, since some are needed with ROCm off, when no binary runs."""
    constants = {
        "ADDED_LIBRARIES": added_library_names(ctx.attr.libraries),
        "CPU_COUNT": _cpu_count(ctx),
        "NEED_CUDA": getenv(ctx, "TF_NEED_CUDA") == "1",
        "NEED_SYCL": getenv(ctx, "TF_NEED_SYCL") == "1",
        "RBE_IMAGE": getenv(ctx, "TF_ROCM_RBE_DOCKER_IMAGE"),
        "RBE_MULTI_GPU_POOL": getenv(ctx, "TF_ROCM_RBE_MULTI_GPU_POOL") or "linux_x64_multigpu",
        "RBE_POOL": getenv(ctx, "TF_ROCM_RBE_POOL") or "default",
        "RBE_SINGLE_GPU_POOL": getenv(ctx, "TF_ROCM_RBE_SINGLE_GPU_POOL") or "linux_x64_gpu",
        "SYSTEM_INCLUDES_HASH": system_includes_hash,
        "TAKES_FLAG_ALIASES": bazel_at_least(7, 1),
    }
    lines = ["\"\"\"Written by rocm_configure.\"\"\"", ""] + ["{} = {}".format(name, repr(value)) for name, value in constants.items()]
    return "\n".join(lines) + "\n"

def _write_files_and_links(ctx, reply):
    for name, text in reply["files"].items():
        write_file(ctx, name, text, executable = text.startswith("#!/"))
    for name, target in reply["links"].items():
        ctx.symlink(target, name)

def _write_empty_archive(ctx):
    """Writes the archive that toolkit/link_options.bzl attaches link options to."""
    write_file(ctx, "rocm/empty.a", "!<arch>\n")

def _configure_enabled(ctx):
    reuses_reply = getenv(ctx, "TF_ROCM_CONFIG_REPO") and not is_remote(ctx) and not toolkit_name(ctx)
    reply, binary = reply_of_config_repo(ctx) if reuses_reply else run_configure(ctx)
    _write_files_and_links(ctx, reply)

    # The name by which rocm_config is called makes it the compiler driver, the actions' program or the emulator's launcher.
    for name in ["crosstool/" + DRIVER, "crosstool/" + ACTION, "hip/rocm_emulate"]:
        ctx.symlink(binary, name)
    write_file(ctx, REPLY_FILE, json.encode({key: reply[key] for key in ["schema", "layout", "repository", "files", "links"]}))
    if reply["notice"]:
        print("ROCm:\n" + reply["notice"])  # buildifier: disable=print

def configure_toolkit(ctx):
    """Implements the repository rules behind rocm_configure and remote_rocm_configure.

    Args:
      ctx: the repository context.
    """
    enabled = is_remote(ctx) or is_rocm_enabled(ctx)

    # Resolving a label may restart the rule, so all are resolved before rocm_config runs.
    templates = resolve_templates(ctx, _TOOLKIT_FILES | (_FILES_IF_ENABLED if enabled else _FILES_IF_DISABLED))
    system_includes_hash = read_system_includes_hash(ctx) if enabled and not is_remote(ctx) else ""
    if enabled:
        _configure_enabled(ctx)
    else:
        write_file(ctx, "rocm/hip/include/hip/hip_runtime.h", "")
    write_templates(ctx, templates)
    write_file(ctx, "rocm/environment.bzl", _environment_bzl(ctx, system_includes_hash))
    _write_empty_archive(ctx)
    write_file(ctx, "BUILD", "")

def _lock_group_impl(ctx):
    templates = resolve_templates(ctx, _GROUP_FILES)
    write_file(ctx, "BUILD", "")
    if not read_group(ctx):  # "bazel sync" also fetches the groups that the lock does not have.
        return
    reply, _ = run_configure(ctx)
    _write_files_and_links(ctx, reply)
    write_templates(ctx, templates, {"\"TOOLKIT\"": repr(toolkit_canonical_name(ctx))})
    _write_empty_archive(ctx)

lock_group_repository = repository_rule(
    implementation = _lock_group_impl,
    doc = "The targets of one group of a lock's libraries.",
    attrs = CONFIGURE_RULE_ATTRS | {"group": attr.string(doc = "The group's name."), "toolkit": TOOLKIT_NAME_ATTR},
    environ = VARIABLES + PER_GPU_VARIABLES,
)
