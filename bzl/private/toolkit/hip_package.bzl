"""The `//hip` package of a toolkit holds its HIP toolchain and its conditions.

| Target | Kind | Meaning |
|---|---|---|
| `has_gpu`, `gfx90a`, `gfx1100`, ... | condition | As in [`@rocm`](#the-repository-rocm), for this toolkit |
| `toolchain` | toolchain | The toolchain of type `@rules_rocm//bzl:toolchain_type`. It need not be registered |
"""

load(":private/hip/conditions.bzl", "gpu_condition", "processor_condition")
load(":private/hip/emulator.bzl", "emulator")
load(":private/hip/gpu_targets.bzl", "gpu_targets")
load(":private/hip/toolchain.bzl", "hip_toolchain")
load(":private/names.bzl", "ACTION", "SETTINGS")

visibility("private")

# Bazel's default for --worker_max_instances, on any machine.
_WORKERS_PER_POOL = 4

def hip_package(name, enabled, configured_targets, hip, system_includes_hash, cpu_count):
    """Declares the targets of a toolkit's //hip package.

    Args:
      name: the name of the hip_toolchain.
      enabled: whether ROCm is on.
      configured_targets: the GPU targets that the user named or that configuring detected.
      hip: HIP of the toolkit's config.bzl.
      system_includes_hash: a hash of the names in the system's include directories.
      cpu_count: the number of this machine's CPUs.
    """
    gpu_targets(
        name = "gpu_targets",
        configured = configured_targets,
        enabled = enabled,
        gpus = hip.gpus,
        hip_major = hip.major,
        processors = hip.processors,
        spellings = hip.spellings,
        variables = hip.variables,
    )
    gpu_condition(name = "has_gpu", found = hip.has_gpu)
    for processor in hip.processors:
        processor_condition(name = processor, gpu_targets = ":gpu_targets")

    native.alias(name = "action", actual = "//crosstool:" + ACTION if enabled else ":gpu_targets", tags = ["manual"])
    native.alias(name = "runtime", actual = "//rocm:hip")

    # With ROCm off these are incompatible, and so is every rule that would use them.
    compatible_with = [] if enabled else ["@platforms//:incompatible"]
    emulator(
        name = "emulator",
        configs = hip.emulator.configs,
        fix = hip.emulator.fix,
        files = [file for file in [hip.emulator.library] + hip.emulator.configs.values() if file and not file.startswith("/")],
        gpu_targets = ":gpu_targets",
        launcher = "rocm_emulate" if enabled else None,
        library = hip.emulator.library,
        search_report = hip.emulator.looked,
        runnable_processors = hip.emulator.runs,
        tags = ["manual"],
        target_compatible_with = compatible_with,
    )
    hip_toolchain(
        name = name,
        action = "//crosstool:" + ACTION if enabled else None,
        compiler_files = ["//crosstool:compiler_files"] if enabled else [],
        files = ["//crosstool:files"] if enabled else [],
        gpu_targets = ":gpu_targets",
        is_local = hip.is_local,
        never_split = hip.never_split,
        openmp = "//rocm:openmp",
        runtime = ":runtime",
        settings = "//crosstool:" + SETTINGS if enabled else None,
        strips = select({Label(":strips_always"): True, "//conditions:default": False}),
        supports_split_compile = hip.supports_split_compile,
        system_includes_hash = system_includes_hash,
        target_compatible_with = compatible_with,
        has_few_cpus = cpu_count <= _WORKERS_PER_POOL,
    )

    # If registered, this toolchain replaces the default toolkit, but not a toolkit that the flag selects by name.
    native.toolchain(
        name = "toolchain",
        target_settings = [Label(":uses_default_toolkit")],
        toolchain = name,
        toolchain_type = Label(":toolchain_type"),
    )
