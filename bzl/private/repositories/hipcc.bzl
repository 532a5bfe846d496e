"""The repository rule of @config_rocm_hipcc, through which rules_ml_toolchain's C++ toolchain finds ROCm."""

load(":private/names.bzl", "DEFAULT_REPOSITORY", "canonical_label")
load(":private/repositories/context.bzl", "write_file")
load(":private/repositories/templates.bzl", "resolve_templates", "write_templates")

visibility("private")

HIPCC_REPOSITORY = "config_rocm_hipcc"

def _hipcc_impl(ctx):
    templates = resolve_templates(ctx, {"rocm/BUILD": "templates/hipcc/hipcc.BUILD", "rocm/build_defs.bzl": "templates/hipcc/build_defs.bzl"})
    rocm_package = ctx.path(canonical_label(ctx.name.removesuffix(HIPCC_REPOSITORY) + DEFAULT_REPOSITORY, "rocm:BUILD")).dirname
    ctx.symlink(rocm_package.get_child("rocm_dist"), "rocm/rocm_dist")
    write_templates(ctx, templates)
    write_file(ctx, "BUILD", "")

hipcc_repository = repository_rule(implementation = _hipcc_impl)
