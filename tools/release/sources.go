package main

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/bazelbuild/buildtools/build"

	rulesrocm "rules_rocm"
	"rules_rocm/tools/gosources"
)

// smokeModule is the module that a registry tests, in the unpacked archive.
const smokeModule = "e2e/smoke"

// checkoutFiles are the patterns of what the archive holds beside Go sources and the files that
// rocm_config embeds. They name the smoke module's files by type, to leave out what Bazel writes there.
var checkoutFiles = []string{
	"MODULE.bazel", "WORKSPACE", "rocm_lock/BUILD.bazel", "rocm_lock/run.sh",
	smokeModule + "/*.bazel", smokeModule + "/*.cc", smokeModule + "/*.h", smokeModule + "/*.hip",
}

// readSources returns the archive's files other than the binaries.
func readSources(checkout fs.FS) (files, error) {
	if err := checkVersion(checkout); err != nil {
		return nil, err
	}
	sources, err := rulesrocm.Shipped()
	if err != nil {
		return nil, err
	}
	// The checkout's own BUILD.bazel loads rules_go, which users do not have.
	sources["BUILD.bazel"] = []byte("# The rules are in //bzl.\n")
	sources[".bazelignore"] = []byte(smokeModule + "\n")

	names, err := gosources.List("rocm_lock")
	if err != nil {
		return nil, err
	}
	for _, pattern := range checkoutFiles {
		matches, _ := fs.Glob(checkout, pattern) // The patterns are well formed.
		if matches == nil {
			return nil, fmt.Errorf("the checkout has no %s", pattern)
		}
		names = slices.Concat(names, matches)
	}
	for _, name := range names {
		if sources[name], err = fs.ReadFile(checkout, name); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// checkVersion fails unless MODULE.bazel has the version that the binaries report.
func checkVersion(checkout fs.FS) error {
	text, err := fs.ReadFile(checkout, "MODULE.bazel")
	if err != nil {
		return fmt.Errorf("%w: run this at the top of the checkout", err)
	}
	file, err := build.ParseModule("MODULE.bazel", text)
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
