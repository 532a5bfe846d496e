package main

import (
	"fmt"
	"io/fs"

	"github.com/bazelbuild/buildtools/build"

	rulesrocm "rules_rocm"
)

// rootBuildFile stands in for the checkout's, which loads rules_go.
const rootBuildFile = "# The rules are in //bzl.\n"

// readSources returns the archive's files other than the binaries.
func readSources(checkout fs.FS) (files, error) {
	sources, err := rulesrocm.Shipped()
	if err != nil {
		return nil, err
	}
	sources["BUILD.bazel"] = []byte(rootBuildFile)
	for _, name := range []string{"MODULE.bazel", "WORKSPACE"} {
		if sources[name], err = fs.ReadFile(checkout, name); err != nil {
			return nil, fmt.Errorf("%w: run this at the top of the checkout", err)
		}
	}
	return sources, checkVersion(sources["MODULE.bazel"])
}

func checkVersion(moduleFile []byte) error {
	file, err := build.ParseModule("MODULE.bazel", moduleFile)
	if err != nil {
		return err
	}
	var version string
	for _, module := range file.Rules("module") {
		version = module.AttrString("version")
	}
	if version != rulesrocm.Version {
		return fmt.Errorf("the version is %q in MODULE.bazel and %q in embed.go: make them the same", version, rulesrocm.Version)
	}
	return nil
}
