"""The macros that TensorFlow, XLA and JAX load from `@local_config_rocm//rocm:build_defs.bzl`.

They always describe the default toolkit. With ROCm off, versions are 0 and lists are empty.
"""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":config.bzl", "ROCM", "ROCM_BITCODE_PATH", "ROCM_CLANG_PATH", "ROCM_GPU_ARCHITECTURES", "TF_HIPBLASLT", "TF_ROCM_VERSION")
load(":environment.bzl", "NEED_CUDA", "NEED_SYCL", "RBE_MULTI_GPU_POOL", "RBE_SINGLE_GPU_POOL")

visibility("public")

def _as_select(value):
    """Wraps a value in a select, because callers add these results to selects, and some check for that type."""
    return select({"//conditions:default": value})

def if_rocm(if_true, if_false = []):
    """Returns a `select` of `if_true` under `--define=using_rocm_hipcc=true`, and of `if_false` otherwise."""
    return select({Label(":using_hipcc"): if_true, "//conditions:default": if_false})

def is_rocm_configured():
    """Returns whether ROCm is on."""
    return ROCM.enabled

def if_rocm_is_configured(if_true = None, if_false = [], x = None):
    """Returns `if_true` if ROCm is on, and `if_false` otherwise, without a `select`. TensorFlow 2.15 calls the first argument `x`."""
    return (x if if_true == None else if_true) if ROCM.enabled else if_false

def if_cuda_or_rocm(if_true, if_false = []):
    """Returns a `select` of `if_true` if ROCm is on or `TF_NEED_CUDA` is `1`, and of `if_false` otherwise."""
    return _as_select(if_true if ROCM.enabled or NEED_CUDA else if_false)

def if_gpu_is_configured(if_true, if_false = []):
    """Returns a `select` of `if_true` if ROCm is on or `TF_NEED_CUDA` or `TF_NEED_SYCL` is `1`, and of `if_false` otherwise."""
    return _as_select(if_true if ROCM.enabled or NEED_CUDA or NEED_SYCL else if_false)

def rocm_hipblaslt():
    """Returns whether the install has hipBLASLt."""
    return TF_HIPBLASLT

def if_rocm_hipblaslt(x):
    """Returns a `select` of `x` if hipBLASLt is installed and the behaviours use it, and of `[]` otherwise."""
    return _as_select(x if ROCM.hipblaslt else [])

def rocm_gpu_architectures():
    """Returns the list of configured GPU targets."""
    return list(ROCM_GPU_ARCHITECTURES)

def rocm_version_number():
    """Returns `TF_ROCM_VERSION`, the ROCm release as a number."""
    return TF_ROCM_VERSION

def rocm_bitcode_path():
    """Returns the directory of the device libraries' bitcode."""
    return ROCM_BITCODE_PATH

def rocm_clang_path():
    """Returns the path of the clang that can read that bitcode."""
    return ROCM_CLANG_PATH

def rocm_default_copts():
    """Returns, under `if_rocm`, the options that compile a source as HIP: `-x rocm`, and `--offload-arch=` for each configured target."""
    return if_rocm(["-x", "rocm"] + ["--offload-arch=" + target for target in ROCM_GPU_ARCHITECTURES])

def rocm_copts(opts = []):
    """Returns `rocm_default_copts()`, followed by `opts` if ROCm is on."""
    return rocm_default_copts() + if_rocm_is_configured(opts)

def rocm_library(name, copts = [], deps = [], **kwargs):
    """A `cc_library` whose sources are compiled as HIP. It needs the C++ toolchain of `@local_config_rocm//crosstool`.

    Args:
      name: The target's name.
      copts: Options that follow `rocm_default_copts()`.
      deps: Dependencies. `rocm_headers` is added.
      **kwargs: The other attributes of `cc_library`.
    """
    implicit = [Label(":implicit_headers")] + ([Label(":implicit_crosstool_check")] if kwargs.get("srcs") else [])
    cc_library(name = name, copts = rocm_default_copts() + (copts or []), deps = (deps or []) + implicit, **kwargs)

def get_rbe_amdgpu_pool(is_single_gpu = False):
    """Returns the name of the pool of remote executors that have one GPU, or of those that have several."""
    return RBE_SINGLE_GPU_POOL if is_single_gpu else RBE_MULTI_GPU_POOL

def select_threshold(value, above_or_eq, threshold, below):
    """Returns `below` if `value` is less than `threshold`, and `above_or_eq` otherwise."""
    return below if value < threshold else above_or_eq
