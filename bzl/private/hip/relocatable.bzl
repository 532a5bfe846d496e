"""The rocm_relocatable rule."""

load(":private/actions/library.bzl", "relocate")
load(":private/hip/aspect.bzl", "hip_aspect")
load(":private/hip/find_toolchains.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "find_hip_toolchain")
load(":private/hip/providers.bzl", "HipInfo")
load(":private/hip/user_runtime.bzl", "USER_RUNTIME_DIR")
load(":private/messages.bzl", "fail_for_target", "user_label")

visibility("private")

_NeededFilesInfo = provider("What a cc_shared_library needs at run time. Some versions of Bazel leave its dependencies' files out of its own.", fields = ["runfiles"])

def _needed_files_impl(target, ctx):
    runfiles = [target[DefaultInfo].default_runfiles]
    if ctx.rule.kind == "cc_shared_library":
        runfiles += [dep[DefaultInfo].default_runfiles for name in ["deps", "roots"] for dep in getattr(ctx.rule.attr, name, [])]
    runfiles += [dep[_NeededFilesInfo].runfiles for dep in getattr(ctx.rule.attr, "dynamic_deps", [])]
    return [_NeededFilesInfo(runfiles = ctx.runfiles().merge_all(runfiles))]

_needed_files = aspect(implementation = _needed_files_impl, attr_aspects = ["dynamic_deps"])

def _name_in_toolkit(path):
    """Returns the name that a file of the runfiles has in the layout of /opt/rocm, or "" if it is not ROCm's."""
    for root in ["/rocm/rocm_dist/", "/rocm/rocm/"]:
        if path.startswith("../") and path.count("/", 0, path.find(root)) == 1 and root in path:
            return path.partition(root)[2]
    return ""

def _sort_files(runfiles):
    """Returns a list of the project's shared libraries, and a dict of ROCm's files by their names."""
    own, rocm, users = [], {}, {}
    files = {file.short_path: file for file in runfiles.files.to_list()} | {"../" + link.path: link.target_file for link in runfiles.root_symlinks.to_list()}
    for path, file in files.items():
        if _name_in_toolkit(path):
            rocm[_name_in_toolkit(path)] = file
        elif USER_RUNTIME_DIR in path.split("/"):
            users["lib/" + file.basename] = file
        elif ".so" in file.basename and not file.is_directory:
            own.append(file)
    return own, rocm | users

def _rocm_relocatable_impl(ctx):
    for entry in ctx.attr.rpaths:
        if ":" in entry or not entry.startswith(("/", "$ORIGIN", "${ORIGIN}")):
            fail_for_target(ctx, "rpaths has {}".format(repr(entry)), "give one directory in each entry, which starts with / or with $ORIGIN")
    binary, toolchain = ctx.attr.binary, find_hip_toolchain(ctx)
    candidates = [file for file in binary[DefaultInfo].files.to_list() if file.extension != "ifso"]
    executable = binary[DefaultInfo].files_to_run.executable or (candidates[0] if len(candidates) == 1 else None)
    if not executable:
        fail_for_target(ctx, "binary has {} files".format(len(candidates)), "name a hip_binary, a cc_binary or a cc_shared_library")
    own, rocm = _sort_files(binary[_NeededFilesInfo].runfiles)
    target_lists = binary[HipInfo].target_lists.to_list() if HipInfo in binary else []
    output = ctx.actions.declare_directory(ctx.label.name)
    relocate(ctx.actions, toolchain, output, struct(
        binary = executable,
        bundle = ctx.attr.bundle,
        label = user_label(ctx),
        own = [file for file in own if file != executable],
        rocm = rocm if ctx.attr.bundle else {},
        rpaths = ctx.attr.rpaths,
        targets = depset([target for targets in target_lists for target in targets]).to_list() or toolchain.gpu_targets.chosen,
        validations = [file for file in binary[_NeededFilesInfo].runfiles.files.to_list() if file.extension == "lacking_kernels" and ctx.attr.bundle],
    ))
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

rocm_relocatable = rule(
    implementation = _rocm_relocatable_impl,
    doc = """Makes the directory `NAME`, which holds the file of `binary` under its own name, [fit to be copied](shipping.md) to another machine.

    The project's own shared libraries come with it, in `NAME/lib`. Its `data` does not.
    """,
    attrs = TOOLCHAIN_ATTRS | {
        "binary": attr.label(aspects = [hip_aspect, _needed_files], mandatory = True, doc = "A `hip_binary`, a `cc_binary` or a `cc_shared_library`."),
        "bundle": attr.bool(doc = """Adds ROCm's libraries, and the files that they open for the build's GPU targets. The other machine then needs only glibc,
            libstdc++ and the driver. Without it, the file uses the ROCm of that machine."""),
        "rpaths": attr.string_list(doc = """Its run path, such as `["$ORIGIN/../torch/lib", "/opt/rocm/lib"]`. These are not expanded.
            If there is a `NAME/lib`, `$ORIGIN/lib` comes before them."""),
    },
    toolchains = TOOLCHAINS,
)
