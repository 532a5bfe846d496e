package main

import (
	"fmt"
	"io/fs"
	"strings"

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
	if err := checkVersion(sources["MODULE.bazel"]); err != nil {
		return nil, err
	}
	// rocm_config does not embed rocm_lock, and so a vendored copy lacks these.
	for _, dir := range []string{"rocm_lock", "rocm_config/catalog"} {
		err := fs.WalkDir(checkout, dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") && name != "rocm_config/catalog/BUILD.bazel" {
				sources[name], err = fs.ReadFile(checkout, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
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
