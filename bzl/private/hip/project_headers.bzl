"""Keeps the thousands of headers of a local ROCm out of the inputs of each compile.

A compile has one digest of those headers as an input instead, and in a sandbox the driver links to their directories.
Files cannot be removed from a depset, so HipInfo carries a second depset of headers, without ROCm's.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/providers.bzl", "HipInfo")

visibility("private")

def without_rocm(files, toolkits):
    """Returns a list of Files without the ROCm headers of the given toolkits' repositories."""
    directories = tuple(["../{}/rocm/rocm/include/".format(toolkit) for toolkit in toolkits])
    return [file for file in files if not file.short_path.startswith(directories)]

def _project_headers_of(dep, toolkits):
    context = dep[cc.info].compilation_context
    recorded = dep[HipInfo].headers if HipInfo in dep else None
    if recorded and recorded.context == context:  # A rule may have added headers to its CcInfo after hip_common computed its HipInfo.
        return recorded.without_rocm
    return depset(without_rocm(context.headers.to_list(), toolkits))

def project_headers(context, toolkits, deps = None, extra_headers = []):
    """Computes the headers field of a HipInfo.

    Args:
      context: the target's CcCompilationContext.
      toolkits: the canonical names of the toolkits' repositories that the target depends on.
      deps: the Targets that all its indirect headers come from, or None if that is not known. With None, its depset of headers is flattened.
      extra_headers: depsets of further indirect headers, already without ROCm's.

    Returns:
      A struct of `context`, and `without_rocm`, a depset of the context's headers.
    """
    if not toolkits:
        files = context.headers
    elif deps == None:
        files = depset(without_rocm(context.headers.to_list(), toolkits))
    else:
        files = depset(
            without_rocm(context.direct_headers + context.direct_textual_headers, toolkits),
            transitive = [_project_headers_of(dep, toolkits) for dep in deps if cc.info in dep] + extra_headers,
        )
    return struct(context = context, without_rocm = files)
