"""Keeps the thousands of headers of a local ROCm out of the inputs of each compile.

A compile has one digest of them as an input instead, and the driver links to their directories in a
sandbox. A depset cannot subtract, so HipInfo carries a second depset of headers, without ROCm's.
"""

load("@local_config_rocm_hub//:cc.bzl", "cc")
load(":private/hip/providers.bzl", "HipInfo")

def without_rocm(files, toolkits):
    """Returns a list of files without the headers of those toolkits' repositories."""
    directories = tuple(["../{}/rocm/rocm/include/".format(toolkit) for toolkit in toolkits])
    return [file for file in files if not file.short_path.startswith(directories)]

def _of_dependency(dep, toolkits):
    context = dep[cc.info].compilation_context
    known = dep[HipInfo].headers if HipInfo in dep else None
    if known and known.context == context:  # a rule may have added to its CcInfo what its HipInfo does not know
        return known.without_rocm
    return depset(without_rocm(context.headers.to_list(), toolkits))

def project_headers(context, toolkits, deps = None, more = []):
    """Returns the field `headers` of a HipInfo.

    Args:
      context: the target's compilation context.
      toolkits: the repositories of the toolkits that it depends on.
      deps: the Targets whose headers it has beside its direct ones, or None if it may have yet others.
      more: depsets of headers that it has beside those, without ROCm's.

    Returns:
      A struct.
    """
    if not toolkits:
        files = context.headers
    elif deps == None:
        files = depset(without_rocm(context.headers.to_list(), toolkits))
    else:
        files = depset(
            without_rocm(context.direct_headers + context.direct_textual_headers, toolkits),
            transitive = [_of_dependency(dep, toolkits) for dep in deps if cc.info in dep] + more,
        )
    return struct(context = context, without_rocm = files)
