"""@config_rocm_hipcc, through which rules_ml_toolchain's C++ toolchain finds ROCm."""

load(":private/context.bzl", "template_substitutions", "watched", "write")
load(":private/names.bzl", "in_repository")

def _hipcc_impl(ctx):
    sources = {
        name: watched(ctx, Label(":private/templates/hipcc/" + source))
        for name, source in {"rocm/BUILD": "hipcc.BUILD", "rocm/build_defs.bzl": "build_defs.bzl"}.items()
    }
    rocm = ctx.path(in_repository(ctx.name.removesuffix("config_rocm_hipcc") + "local_config_rocm", "rocm:BUILD")).dirname
    ctx.symlink(rocm.get_child("rocm_dist"), "rocm/rocm_dist")
    for name, source in sources.items():
        ctx.template(name, source, template_substitutions(), executable = False)
    write(ctx, "BUILD", "")

hipcc_repository = repository_rule(implementation = _hipcc_impl)
