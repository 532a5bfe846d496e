// Package rulesrocm holds what the binary knows of the project that it was built from.
package rulesrocm

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

// Version is the release. MODULE.bazel repeats it.
const Version = "0.2.0"

//go:embed LICENSE go.mod go.sum embed.go bzl rocm_config
var embedded embed.FS

// Shipped returns, by path, what a vendored copy and a release are made of: the
// rules, and the Go sources that build this binary again.
func Shipped() (map[string][]byte, error) {
	files := make(map[string][]byte)
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && !isShipped(name):
			err = fs.SkipDir
		case !entry.IsDir() && isShipped(name):
			files[name], err = embedded.ReadFile(name)
		}
		return err
	})
	return files, err
}

// PrebuiltPath returns where, among the shipped files, the rules look for a binary for a CPU.
func PrebuiltPath(goarch string) string { return "prebuilt/linux_" + goarch + "/rocm_config" }

// isShipped leaves out what only tests and tools use, and the Go packages' BUILD files: they load
// rules_go, which a user's tree may not have.
func isShipped(name string) bool {
	switch base := path.Base(name); base {
	case "testdata", "fixture", "derived", "catalog":
		return false
	case "BUILD.bazel":
		return name == "bzl/BUILD.bazel"
	default:
		return !strings.HasSuffix(base, "_test.go")
	}
}
