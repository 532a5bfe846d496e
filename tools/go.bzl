"""The Go rules as this project uses them. Gazelle loads these in place of rules_go's."""

load("@rules_go//go:def.bzl", _go_library = "go_library", _go_test = "go_test")

def go_library(name, srcs, deps = [], embedsrcs = [], **kwargs):
    """A library, and :sources: its files and those of all it imports from //internal, for the binary to embed.

    Args:
      name: its name.
      srcs: its files.
      deps: what it imports.
      embedsrcs: the files that it embeds.
      **kwargs: as for rules_go.
    """
    _go_library(name = name, srcs = srcs, deps = deps, embedsrcs = embedsrcs, **kwargs)
    native.filegroup(
        name = "sources",
        srcs = depset(srcs + embedsrcs).to_list() + [dep + ":sources" for dep in deps if dep.startswith("//internal/")],
        visibility = ["//visibility:public"],
    )

def go_test(name, data = [], **kwargs):
    """A test that can read the shared test data and the docs.

    Args:
      name: its name.
      data: its own data.
      **kwargs: as for rules_go.
    """
    _go_test(name = name, data = data + ["//:test_data"], **kwargs)
