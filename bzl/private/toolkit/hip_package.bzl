"""The targets of a toolkit's //hip package."""

load(":private/flags.bzl", "bool_flag", "repeated_flag", "string_flag")
load(":private/hip/conditions.bzl", "gpu_condition", "processor_condition")
load(":private/hip/emulator.bzl", "emulator")
load(":private/hip/targets.bzl", "gpu_targets")
load(":private/hip/toolchain.bzl", "hip_toolchain")
load(":private/toolkit/crosstool_config.bzl", "DRIVER")

def hip_package(name, enabled, configured_targets, hip, system_listing, cpu_count):
    """Declares the targets.

    Args:
      name: the hip_toolchain.
      enabled: whether ROCm is on.
      configured_targets: the GPU targets that were named or detected.
      hip: the toolkit's HIP.
      system_listing: a hash of the names in the system's include directories.
      cpu_count: how many CPUs this machine has.
    """

    # Bazel 6 cannot alias a flag, so these stay flags beside those of the static package, which win.
    string_flag(name = "targets", build_setting_default = "")
    repeated_flag(name = "copt", build_setting_default = "")
    bool_flag(name = "gpu", build_setting_default = hip.has_gpu)

    gpu_targets(
        name = "gpu_targets",
        configured = configured_targets,
        enabled = enabled,
        processors = hip.processors,
        spellings = hip.spellings,
        toolkit_flag = ":targets",
        visibility = ["//rocm:__pkg__"],
    )
    gpu_condition(name = "has_gpu", toolkit_flag = ":gpu")
    for processor in hip.processors:
        processor_condition(name = processor, gpu_targets = ":gpu_targets")

    native.alias(name = "runtime", actual = "//rocm:hip")

    # With ROCm off these are incompatible, and so is every rule that would use them.
    compatible_with = [] if enabled else ["@platforms//:incompatible"]
    emulator(
        name = "emulator",
        configs = hip.emulator.configs,
        cure = hip.emulator.cure,
        files = [file for file in [hip.emulator.library] + hip.emulator.configs.values() if file and not file.startswith("/")],
        gpu_targets = ":gpu_targets",
        launcher = "rocm_emulate" if enabled else None,
        library = hip.emulator.library,
        looked = hip.emulator.looked,
        runs = hip.emulator.runs,
        tags = ["manual"],
        target_compatible_with = compatible_with,
    )
    hip_toolchain(
        name = name,
        driver = "//crosstool:" + DRIVER if enabled else None,
        driver_files = ["//crosstool:crosstool_wrapper_driver_is_not_gcc"] if enabled else [],
        files = ["//crosstool:files"] if enabled else [],
        gpu_targets = ":gpu_targets",
        is_local = hip.is_local,
        never_split = hip.never_split,
        openmp = "//rocm:openmp",
        runtime = ":runtime",
        supports_split_compile = hip.splits,
        system_listing = system_listing,
        target_compatible_with = compatible_with,
        toolkit_copt_flag = ":copt",
        # Bazel gives a pool four workers, whatever the machine. Actions fall into pools by chance, so there are twice as many workers as CPUs.
        worker_pools = cpu_count // 2 if cpu_count > 4 else 1,
    )

    # A registered toolchain stands in for the default toolkit, and yields to one that the flag names.
    native.toolchain(
        name = "toolchain",
        target_settings = [Label(":uses_default_toolkit")],
        toolchain = name,
        toolchain_type = Label(":toolchain_type"),
    )
