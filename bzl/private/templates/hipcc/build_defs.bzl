"""The symbols that rules_ml_toolchain expects, for the ROCm of @local_config_rocm."""

load("@local_config_rocm//rocm:config.bzl", "ROCM", "ROCM_GPU_ARCHITECTURES", "TF_HIPRUNTIME_VERSION", "TF_ROCM_VERSION")
load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

visibility("public")

_RUNTIME = Label("@local_config_rocm//rocm:implicit_hip")

def hipcc_config():
    """Returns the configuration. Its paths are relative to this package."""
    return struct(
        clang_version = ROCM.clang_version,
        gpu_architectures = list(ROCM_GPU_ARCHITECTURES),
        hipcc_env = "",
        hipcc_path = "rocm_dist/bin/hipcc",
        hipruntime_version = TF_HIPRUNTIME_VERSION,
        rocm_path = "rocm_dist",
        rocm_root = "rocm_dist",
        version_number = TF_ROCM_VERSION,
    )

rocm_config = hipcc_config

def if_rocm(if_true, if_false = []):
    """Selects on --define=using_rocm=true."""
    return select({Label(":using_hipcc"): if_true, "//conditions:default": if_false})

def rocm_default_copts():
    """Returns the macros for code that uses ROCm. Unlike in @local_config_rocm, these options do not compile a source as HIP."""
    return if_rocm(["-D__HIP_PLATFORM_AMD__=1", "-DTENSORFLOW_USE_ROCM=1"])

def rocm_library(name, copts = [], deps = [], **kwargs):
    """A cc_library whose sources are HIP, with or without --define=using_rocm=true."""
    as_hip = ["-x", "rocm"] + ["--offload-arch=" + target for target in ROCM_GPU_ARCHITECTURES]
    cc_library(name = name, copts = rocm_default_copts() + as_hip + copts, deps = deps + [_RUNTIME], **kwargs)

def rocm_cc_test(name, deps = [], **kwargs):
    """A cc_test of host code, which may call HIP's runtime."""
    cc_test(name = name, deps = deps + [_RUNTIME], **kwargs)
