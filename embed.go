// Package rulesrocm holds the project's version, and the files from which the binary writes a vendored copy.
package rulesrocm

import "io/fs"

// Version is the release. MODULE.bazel repeats it.
const Version = "0.3.0"

// Shipped returns the contents, by path, of the files that a vendored copy and a release are made of:
// the rules, and the Go sources that build this binary again. embed_files.go lists them.
func Shipped() (map[string][]byte, error) {
	files := make(map[string][]byte)
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = embedded.ReadFile(name)
		}
		return err
	})
	return files, err
}

// PrebuiltPath returns where, among the shipped files, the rules look for a binary for a CPU.
func PrebuiltPath(goarch string) string { return "prebuilt/linux_" + goarch + "/rocm_config" }
