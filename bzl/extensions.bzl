"""The module extension that creates @rocm, @local_config_rocm and @config_rocm_hipcc. See docs/rules.md."""

load(":private/components.bzl", "COMPONENT_ATTRS")
load(":private/repositories.bzl", "TOOLKIT_ATTRS", "USER_ATTRS")
load(":rocm_configure.bzl", "rocm_component", "rocm_configure", "rocm_toolkit")

def _rocm_impl(module_ctx):
    # The machine is the root module's business, so other modules' tags are passed over.
    roots = [module for module in module_ctx.modules if module.is_root]
    tags = [tag for module in roots for tag in module.tags.configure]
    if len(tags) > 1:
        fail("rocm.configure is called {} times in MODULE.bazel: keep one".format(len(tags)))
    toolkits = [
        rocm_toolkit(tag.name, **{name: getattr(tag, name) for name in TOOLKIT_ATTRS})
        for module in roots
        for tag in module.tags.toolkit
    ]

    # Any module may add a library, since its own BUILD files need it whatever the machine.
    libraries = [
        rocm_component(tag.name, **{name: getattr(tag, name) for name in COMPONENT_ATTRS})
        for module in module_ctx.modules
        for tag in module.tags.library
    ]
    rocm_configure(name = "local_config_rocm", hub = "rocm", libraries = libraries, toolkits = toolkits, **{name: getattr(tag, name) for tag in tags for name in USER_ATTRS})
    if hasattr(module_ctx, "watch"):  # came with "reproducible", which keeps the result out of the lock file
        return module_ctx.extension_metadata(reproducible = True)
    return None

rocm = module_extension(
    implementation = _rocm_impl,
    tag_classes = {
        "configure": tag_class(attrs = USER_ATTRS, doc = "Describes the default toolkit, which is @local_config_rocm."),
        "library": tag_class(
            attrs = dict(COMPONENT_ATTRS, name = attr.string(mandatory = True, doc = "Its target. The name of one that exists adds to that one.")),
            doc = "Adds a library of ROCm to every toolkit.",
        ),
        "toolkit": tag_class(
            attrs = dict(TOOLKIT_ATTRS, name = attr.string(mandatory = True, doc = "The value of the toolkit flag that chooses it.")),
            doc = "Describes another toolkit.",
        ),
    },
)
