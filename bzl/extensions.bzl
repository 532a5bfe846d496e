"""The module extension that creates @local_config_rocm and @config_rocm_hipcc. See docs/rules.md."""

load(":private/repositories.bzl", "USER_ATTRS")
load(":rocm_configure.bzl", "rocm_configure")

def _rocm_impl(module_ctx):
    # The machine is the root module's business, so other modules' tags are passed over.
    tags = [tag for module in module_ctx.modules if module.is_root for tag in module.tags.configure]
    if len(tags) > 1:
        fail("rocm.configure is called {} times in MODULE.bazel: keep one".format(len(tags)))
    rocm_configure(name = "local_config_rocm", **{name: getattr(tag, name) for tag in tags for name in USER_ATTRS})
    if hasattr(module_ctx, "watch"):  # came with "reproducible", which keeps the result out of the lock file
        return module_ctx.extension_metadata(reproducible = True)
    return None

rocm = module_extension(
    implementation = _rocm_impl,
    tag_classes = {"configure": tag_class(attrs = USER_ATTRS)},
)
