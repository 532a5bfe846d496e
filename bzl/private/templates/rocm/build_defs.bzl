"""What BUILD files can ask about ROCm. docs/labels.md in rules_rocm describes each symbol."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":config.bzl", "ROCM", "ROCM_BITCODE_PATH", "ROCM_CLANG_PATH", "ROCM_GPU_ARCHITECTURES", "TF_HIPBLASLT", "TF_ROCM_VERSION")
load(":environment.bzl", "CUDA", "PRECOMPILES", "RBE_MULTI_GPU_POOL", "RBE_SINGLE_GPU_POOL", "SYCL")

def _as_select(value):
    """Callers add these results to selects and to each other, and some check for the type."""
    return select({"//conditions:default": value})

def if_rocm(if_true, if_false = []):
    """Selects on --define=using_rocm_hipcc=true."""
    return select({Label(":using_hipcc"): if_true, "//conditions:default": if_false})

def is_rocm_configured():
    """Returns whether ROCm is on."""
    return ROCM.enabled

def if_rocm_is_configured(if_true = None, if_false = [], x = None):
    """Returns one of its arguments, as it is. TensorFlow 2.15 calls the first one x."""
    return (x if if_true == None else if_true) if ROCM.enabled else if_false

def if_cuda_or_rocm(if_true, if_false = []):
    """Selects on whether ROCm or CUDA is configured."""
    return _as_select(if_true if ROCM.enabled or CUDA else if_false)

def if_gpu_is_configured(if_true, if_false = []):
    """Selects on whether ROCm, CUDA or SYCL is configured."""
    return _as_select(if_true if ROCM.enabled or CUDA or SYCL else if_false)

def rocm_hipblaslt():
    """Returns whether the install has hipBLASLt."""
    return TF_HIPBLASLT

def if_rocm_hipblaslt(x):
    """Selects x if hipBLASLt is there to use, and otherwise nothing."""
    return _as_select(x if ROCM.hipblaslt else [])

def rocm_gpu_architectures():
    """Returns the configured targets."""
    return list(ROCM_GPU_ARCHITECTURES)

def rocm_version_number():
    """Returns TF_ROCM_VERSION."""
    return TF_ROCM_VERSION

def rocm_bitcode_path():
    """Returns the directory of the device libraries."""
    return ROCM_BITCODE_PATH

def rocm_clang_path():
    """Returns the path of the clang that reads them."""
    return ROCM_CLANG_PATH

def rocm_default_copts():
    """Returns the options that make a source device code, for the configured targets."""
    return if_rocm(["-x", "rocm"] + ["--offload-arch=" + target for target in ROCM_GPU_ARCHITECTURES])

def rocm_copts(opts = []):
    """Returns the default options, and opts if ROCm is on."""
    return rocm_default_copts() + if_rocm_is_configured(opts)

def rocm_library(name, copts = [], deps = [], **kwargs):
    """A cc_library whose sources are HIP. It needs the C++ toolchain of //crosstool.

    Args:
      name: its name.
      copts: options that follow those of rocm_default_copts.
      deps: its dependencies beside ROCm's headers.
      **kwargs: those of cc_library.
    """
    implicit = [Label(":implicit_headers")] + ([Label(":implicit_crosstool_check")] if kwargs.get("srcs") else [])
    copts = rocm_default_copts() + (copts or [])
    if PRECOMPILES and kwargs.get("srcs"):
        headers = Label("//precompiled:headers")
        copts += if_rocm(["-DRULES_ROCM_PRECOMPILED=$(BINDIR)/{}/{}".format(headers.workspace_root, headers.package)])
        kwargs["additional_compiler_inputs"] = (kwargs.get("additional_compiler_inputs") or []) + if_rocm([headers])
    cc_library(name = name, copts = copts, deps = (deps or []) + implicit, **kwargs)

def get_rbe_amdgpu_pool(is_single_gpu = False):
    """Returns the pool of remote executors that have one GPU, or several."""
    return RBE_SINGLE_GPU_POOL if is_single_gpu else RBE_MULTI_GPU_POOL

def select_threshold(value, above_or_eq, threshold, below):
    """Returns below if value is less than threshold, and otherwise above_or_eq."""
    return below if value < threshold else above_or_eq
