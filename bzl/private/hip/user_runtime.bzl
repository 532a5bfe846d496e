"""The library that stands in for the toolkit's HIP runtime when the runtime flag is set."""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/actions/configuration.bzl", "check_runtime")
load(":private/hip/find_toolchains.bzl", "CC_TOOLCHAIN_ATTRS", "TOOLCHAINS", "find_cc_toolchain")
load(":private/hip/gpu_targets.bzl", "GpuTargetsInfo")
load(":private/messages.bzl", "display_label", "fail_with_fix")

visibility("private")

# The directory, among Bazel's links to shared libraries, of the runtime and the libraries that came with it. It finds those through $ORIGIN.
USER_RUNTIME_DIR = "rocm_user_runtime"

def _shared_libraries(target):
    if cc.info not in target:
        return [file for file in target[DefaultInfo].files.to_list() if ".so" in file.basename]
    libraries = [library for linker_input in target[cc.info].linking_context.linker_inputs.to_list() for library in linker_input.libraries]
    files = [
        library.resolved_symlink_dynamic_library or library.dynamic_library or library.resolved_symlink_interface_library or library.interface_library
        for library in libraries
    ]
    return [file for file in files if file]

def _user_runtime_impl(ctx):
    files = _shared_libraries(ctx.attr._runtime)
    runtimes = [file for file in files if file.basename.startswith("libamdhip64")] or (files if len(files) == 1 else [])
    if not runtimes:
        fail_with_fix(
            "the runtime flag names {}, which has no libamdhip64".format(display_label(ctx.attr._runtime.label)),
            "name that file, a cc_import of it, or a filegroup of it and the libraries that it needs",
        )
    major = ctx.attr.gpu_targets[GpuTargetsInfo].hip_major
    checked = ctx.actions.declare_file("{}/libamdhip64.so.{}".format(ctx.label.name, major))
    check_runtime(ctx.actions, struct(action = ctx.file.action), checked, runtimes[0], major)

    # A program needs it by its soname, which is either of the two names.
    by_name = {file.basename: file for file in files} | {name: checked for name in [runtimes[0].basename, "libamdhip64.so", checked.basename]}
    cc_kwargs = find_cc_toolchain(ctx)
    libraries = {
        name: cc.common.create_library_to_link(dynamic_library = file, dynamic_library_symlink_path = USER_RUNTIME_DIR + "/" + name, **cc_kwargs)
        for name, file in by_name.items()
    }
    links = [library.dynamic_library for library in libraries.values()]
    linker_input = cc.common.create_linker_input(
        owner = ctx.label,
        additional_inputs = depset(links),
        libraries = depset([libraries[checked.basename]]),
        user_link_flags = ["-Wl,-rpath-link," + links[0].dirname],
    )
    return [
        cc.info(linking_context = cc.common.create_linking_context(linker_inputs = depset([linker_input]))),
        DefaultInfo(runfiles = ctx.runfiles(links)),
    ]

user_runtime = rule(
    implementation = _user_runtime_impl,
    attrs = CC_TOOLCHAIN_ATTRS | {
        "action": attr.label(allow_single_file = True, doc = "The toolkit's rocm_action. The HIP toolchain depends on this target, and cannot supply it."),
        "gpu_targets": attr.label(providers = [GpuTargetsInfo]),
        "_runtime": attr.label(default = Label(":runtime"), allow_files = True),
    },
    fragments = ["cpp"],
    provides = [cc.info],
    toolchains = TOOLCHAINS[1:],
)
