// Package install reads the facts of a ROCm install: its versions, libraries, bitcode and compilers. It finds
// things by the files that exist, never by the version, and it makes no choices. It also knows the packages
// that add a missing part.
package install

import (
	"path"
	"slices"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/loader"
)

// Install is one ROCm, in one prefix or in a prefix per package.
type Install struct {
	// Prefixes keep the spelling that they were given with. The first is the root.
	Prefixes []string
	// Trees are the directories into which Bazel unpacked a downloaded toolkit, or nil for a local install. Bazel
	// copies such a toolkit's files to wherever actions run, each under the path that names it.
	Trees []string
	// Lock is nil unless the toolkit comes from a lock file.
	Lock *Lock
	h    *host.Host
	// components replaces the built-in table of components, if a workspace declared more with rocm.library.
	components []*Component
}

// Open returns the install made of these prefixes. Nothing is read yet.
func Open(h *host.Host, prefixes ...string) *Install { return &Install{Prefixes: prefixes, h: h} }

// Root is the directory that ROCM_PATH would name.
func (in *Install) Root() string { return in.Prefixes[0] }

// Shared reports whether a prefix also holds software that is not ROCm's.
func (in *Install) Shared(prefix string) bool {
	resolved := in.h.Real(prefix)
	return resolved == "/" || resolved == "/usr" || resolved == "/usr/local" ||
		in.h.Exists(path.Join(prefix, "conda-meta")) || in.h.Exists(path.Join(prefix, "include/stdio.h"))
}

// existingDirs returns the directories with these relative names that exist in any prefix.
func (in *Install) existingDirs(names ...string) []string {
	var dirs []string
	for _, prefix := range in.Prefixes {
		for _, name := range names {
			if dir := path.Join(prefix, name); !slices.Contains(dirs, dir) && in.h.IsDir(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// LibDirs returns the library directories. If lib64 is a directory of its own, it comes before lib, which
// then holds 32-bit code.
func (in *Install) LibDirs() []string {
	var dirs []string
	for _, prefix := range in.Prefixes {
		var names []string
		for _, triplet := range loader.Triplets() {
			names = append(names, "lib/"+triplet)
		}
		if lib64 := path.Join(prefix, "lib64"); in.h.IsDir(lib64) && !in.h.Same(lib64, path.Join(prefix, "lib")) {
			names = append(names, "lib64")
		}
		dirs = append(dirs, Open(in.h, prefix).existingDirs(append(names, "lib")...)...)
	}
	return dirs
}

// RuntimeDirs returns every directory of shared libraries. Besides the library directories, these are the
// subdirectories of TheRock and LLVM, the components' own directories up to ROCm 5.1, and the directories of
// the other wheels.
func (in *Install) RuntimeDirs() []string {
	names := []string{"lib/rocm_sysdeps/lib", "lib/host-math/lib", "lib/llvm/lib", "llvm/lib"}
	for _, c := range Components() {
		if c.Folder != "" {
			names = append(names, c.Folder+"/lib")
		}
	}
	dirs := appendNew(in.LibDirs(), in.existingDirs(names...)...)
	if site := path.Dir(in.Root()); in.isWheel() {
		for _, wheel := range in.h.List(site, "_rocm_sdk_") {
			dirs = appendNew(dirs, Open(in.h, path.Join(site, wheel)).existingDirs(append([]string{"lib"}, names...)...)...)
		}
	}
	return dirs
}

// Tool returns the install's own program of that name, or "".
func (in *Install) Tool(name string) string {
	for _, dir := range in.existingDirs("bin", "hip/bin") {
		if p := path.Join(dir, name); in.h.IsFile(p) {
			return p
		}
	}
	return ""
}

// SearchedAnyway reports whether dir is one of the system's default directories of headers or libraries.
// Passing such a directory to a compiler or the loader changes their search order. With "-isystem
// /usr/include", for example, the C++ library no longer finds math.h.
func (in *Install) SearchedAnyway(dir string) bool {
	system := []string{"/usr/include", "/usr/local/include", "/usr/lib", "/usr/lib64"}
	for _, triplet := range loader.Triplets() {
		system = append(system, "/usr/lib/"+triplet)
	}
	return slices.Contains(system, dir) || slices.Contains(system, in.h.Real(dir))
}
