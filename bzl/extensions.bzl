"""The module extension, for `MODULE.bazel`.

```starlark
rocm = use_extension("@rules_rocm//bzl:extensions.bzl", "rocm")
rocm.configure(enabled = True)
use_repo(rocm, "rocm")
```
"""

load(":private/names.bzl", "DEFAULT_REPOSITORY", "repository_of")
load(":private/repositories/added_libraries.bzl", "LIBRARY_TAG_ATTRS")
load(":private/repositories/attributes.bzl", "CONFIGURE_TAG_ATTRS", "TOOLKIT_TAG_ATTRS")
load(":private/repositories/context.bzl", "bazel_at_least", "watched_path")
load(":private/tables.bzl", "LIBRARY_NAMES")
load(":rocm_configure.bzl", "rocm_component", "rocm_configure", "rocm_toolkit")

def _attributes(tag, names):
    return {name: getattr(tag, name) for name in names}

def _groups_of_lock(module_ctx, lock):
    """Returns the groups of a lock, or every possible one if Starlark cannot read it. rocm_config then says what is wrong."""

    # Reading a lock of another repository would fetch that. The lock may be missing, because rocm_lock has yet to write it,
    # and before Bazel 7.1 the label of a missing file is an error.
    if repository_of(lock) or not bazel_at_least(7, 1) or not module_ctx.path(lock).exists:
        return LIBRARY_NAMES
    content = json.decode(module_ctx.read(watched_path(module_ctx, lock)), default = None)
    groups = content.get("groups") if type(content) == "dict" else None
    return [name for name in LIBRARY_NAMES if type(groups) != "dict" or name in groups]

def _rocm_impl(module_ctx):
    # Only the root module knows the machine, so the configure and toolkit tags of other modules are ignored.
    root_modules = [module for module in module_ctx.modules if module.is_root]
    configure_tags = [tag for module in root_modules for tag in module.tags.configure]
    if len(configure_tags) > 1:
        fail("rocm.configure is called {} times in MODULE.bazel: keep one".format(len(configure_tags)))
    rocm_configure(
        name = DEFAULT_REPOSITORY,
        groups_of_lock = lambda lock: _groups_of_lock(module_ctx, lock),
        hub = "rocm",
        # Any module may add a library, since its BUILD files need the target on every machine.
        libraries = [rocm_component(tag.name, **_attributes(tag, LIBRARY_TAG_ATTRS)) for module in module_ctx.modules for tag in module.tags.library],
        toolkits = [rocm_toolkit(tag.name, **_attributes(tag, TOOLKIT_TAG_ATTRS)) for module in root_modules for tag in module.tags.toolkit],
        **(_attributes(configure_tags[0], CONFIGURE_TAG_ATTRS) if configure_tags else {})
    )

    # "reproducible" keeps the result out of MODULE.bazel.lock. It came in Bazel 7.1, as did "watch".
    if hasattr(module_ctx, "watch"):
        return module_ctx.extension_metadata(reproducible = True)
    return None

rocm = module_extension(
    implementation = _rocm_impl,
    doc = """Creates these repositories, for `use_repo`.

    | Repository | Holds |
    |---|---|
    | `rocm` | [The libraries](#the-repository-rocm) and conditions of the toolkit that the `toolkit` flag selects |
    | `local_config_rocm` | The default toolkit, with the names that TensorFlow, XLA and JAX use |
    | `config_rocm_hipcc` | The default toolkit, with the names that rules_ml_toolchain uses |
    """,
    tag_classes = {
        "configure": tag_class(
            attrs = CONFIGURE_TAG_ATTRS,
            doc = """Describes the default toolkit. The tag is optional, may appear once, and counts only in the root module.
            ROCm is on, on Linux, when `enabled` is set or `TF_NEED_ROCM` is `1`.""",
        ),
        "library": tag_class(
            attrs = LIBRARY_TAG_ATTRS | {"name": attr.string(mandatory = True, doc = """The name of the target. The name of an existing library
                adds to that library. `rocm_headers` takes `headers`, `includes` and `defines`.""")},
            doc = """Adds a ROCm library that the rules do not know, as a target of `@rocm` and of every toolkit's `//rocm`. Any module may use it.

            If the install lacks the library, one of its `headers`, or an entry of `data` without a `*`, the target
            fails when it is built and says what is missing. With ROCm off, the target in `//rocm` is empty.""",
        ),
        "toolkit": tag_class(
            attrs = TOOLKIT_TAG_ATTRS | {"name": attr.string(mandatory = True, doc = "The value of the `toolkit` flag that selects this toolkit.")},
            doc = """Describes a further toolkit, which `--@rules_rocm//bzl:toolkit=NAME` selects. It is on whenever it is selected,
            and a build fetches it only then. The tag counts only in the root module.""",
        ),
    },
)
