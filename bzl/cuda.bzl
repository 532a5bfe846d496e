"""The rules of rules_cuda, for AMD GPUs. Each is a HIP rule with `cuda = True`.

```starlark
load("@rules_rocm//bzl:cuda.bzl", "cuda_binary", "cuda_library", "cuda_objects", "cuda_test")
```

| Attribute | Meaning here |
|---|---|
| `copts`, `host_copts` | Options of nvcc or of clang, and options for host code |
| `host_defines`, `host_local_defines` | As `defines` and `local_defines`, since nvcc's host compiler preprocesses device code too |
| `host_linkopts` | The `linkopts` of a HIP rule |
| `archs`, `linkopts`, `ptxasopts` | These are for NVIDIA's GPUs, nvlink and ptxas, and are dropped. An option of ptxas that changes results is refused |

Any other attribute is that of the HIP rule.
"""

load(":private/hip/library.bzl", "hip_library")
load(":private/hip/macros.bzl", "hip_binary", "hip_test")

_RENAMED_ATTRS = {"host_defines": "defines", "host_linkopts": "linkopts", "host_local_defines": "local_defines"}

def _hip_attrs(attrs, dropped = []):
    kept = {name: value for name, value in attrs.items() if name not in ["archs", "linkopts"] + dropped and value != None}
    for name, hip_name in _RENAMED_ATTRS.items():
        if name in kept:
            kept[hip_name] = kept.get(hip_name, []) + kept.pop(name)
    return kept | {"cuda": True}

def cuda_library(name, **kwargs):
    """Compiles CUDA sources into a library. It joins the device links of its `rdc` dependencies.

    Args:
      name: The target's name.
      **kwargs: The attributes of rules_cuda's rule, and those of [`hip_library`](#hip_library).
    """
    hip_library(name = name, **({"joins_rdc": True} | _hip_attrs(kwargs)))

def cuda_objects(name, **kwargs):
    """Compiles CUDA sources into relocatable device code, which the `cuda_library` that depends on it links.

    Args:
      name: The target's name.
      **kwargs: As for [`cuda_library`](#cuda_library).
    """
    hip_library(name = name, is_linked_later = True, **(_hip_attrs(kwargs) | {"rdc": True}))

def cuda_binary(name, **kwargs):
    """Builds a program from CUDA sources.

    Args:
      name: The target's name.
      **kwargs: The attributes of rules_cuda's macro, and those of [`hip_binary`](#hip_binary).
    """
    hip_binary(name = name, **_hip_attrs(kwargs, dropped = ["alwayslink"]))

def cuda_test(name, **kwargs):
    """Builds a test from CUDA sources.

    Args:
      name: The target's name.
      **kwargs: The attributes of rules_cuda's macro, and those of [`hip_test`](#hip_test).
    """
    hip_test(name = name, **_hip_attrs(kwargs, dropped = ["alwayslink"]))

def requires_cuda():
    """Returns a value for `target_compatible_with` that makes a target incompatible when ROCm is off."""
    return select({Label(":is_enabled"): [], "//conditions:default": [Label("@platforms//:incompatible")]})

def if_linux(if_true, if_false = []):
    """Returns a `select` of `if_true` on Linux, and of `if_false` elsewhere."""
    return select({Label("@platforms//os:linux"): if_true, "//conditions:default": if_false})

def if_windows(if_true, if_false = []):
    """Returns a `select` of `if_true` on Windows, and of `if_false` elsewhere."""
    return select({Label("@platforms//os:windows"): if_true, "//conditions:default": if_false})
