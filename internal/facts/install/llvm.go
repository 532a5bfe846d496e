package install

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
)

// LLVMPrefixes returns the directories that may hold an LLVM: ROCm's own, then a distribution's
// from new to old, then the prefixes themselves.
func (in *Install) LLVMPrefixes() []string {
	rocmLLVMs := in.existingDirs("llvm")
	if in.Trees != nil {
		// A remote executor gets copies instead of symlinks, and clang's $ORIGIN run path works only in its
		// real directory.
		rocmLLVMs = slices.DeleteFunc(rocmLLVMs, func(dir string) bool {
			return in.h.Same(dir, path.Dir(dir)+"/lib/llvm") && path.Base(path.Dir(in.h.Real(dir))) == "lib"
		})
	}
	var numbered []string
	for _, lib := range in.LibDirs() {
		rocmLLVMs = append(rocmLLVMs, Open(in.h, lib).existingDirs("llvm", "rocm/llvm", "llvm-rocm", "llvm-amdgpu")...)
	}
	for _, lib := range in.existingDirs("lib", "lib64") {
		numbered = slices.Concat(numbered, in.h.Newest(lib, "llvm-"), in.h.Newest(lib, "llvm"), in.h.Newest(lib+"/llvm", ""))
	}
	return slices.Concat(rocmLLVMs, in.existingDirs("hcc"), numbered, in.Prefixes)
}

// resourceDirs returns the directories named by a version in a prefix's lib/clang, newest first.
func resourceDirs(h *host.Host, prefix string) []string {
	return append(h.Newest(path.Join(prefix, "lib/clang"), ""), h.Newest(path.Join(prefix, "lib64/clang"), "")...)
}

// Clang describes a clang from the files around it, without running it.
type Clang struct {
	Path        string
	Major       int // 0 if the file names do not tell
	ResourceDir string
}

// Prefix is the directory above the compiler's bin.
func (c Clang) Prefix() string { return path.Dir(path.Dir(c.Path)) }

// Clangs returns the install's compilers, in the order of LLVMPrefixes.
func (in *Install) Clangs() []Clang {
	var found []Clang
	add := func(c Clang, ok bool) {
		if ok && !slices.ContainsFunc(found, func(seen Clang) bool { return in.h.Same(seen.Path, c.Path) }) {
			found = append(found, c)
		}
	}
	for _, prefix := range in.LLVMPrefixes() {
		add(ClangIn(in.h, path.Join(prefix, "bin")))
	}
	if len(found) == 0 { // listing a large bin directory is a last resort
		for _, prefix := range in.LLVMPrefixes() {
			bin := path.Join(prefix, "bin")
			for _, p := range append(in.h.Newest(bin, "clang++-"), in.h.Newest(bin, "clang-")...) {
				add(ClangAt(in.h, p), in.h.IsFile(p))
			}
		}
	}
	return found
}

// NumberedClang returns the clang of one release from a bin directory that several share, such as clang++-17.
func (in *Install) NumberedClang(major int) (Clang, bool) {
	for _, bin := range in.existingDirs("bin") {
		for _, stem := range []string{"clang++-", "clang-"} {
			if p := path.Join(bin, stem+strconv.Itoa(major)); in.h.IsFile(p) {
				return ClangAt(in.h, p), true
			}
		}
	}
	return Clang{}, false
}

// ClangIn returns the compiler in a directory.
func ClangIn(h *host.Host, bin string) (Clang, bool) {
	for _, name := range []string{"clang++", "clang", "amdclang++"} {
		if p := path.Join(bin, name); h.IsFile(p) {
			return ClangAt(h, p), true
		}
	}
	return Clang{}, false
}

// ClangAt describes the clang at p. If p is a symlink from another directory, such as /usr/bin, the result
// names clang++ in the real directory, where clang finds its linker and bundler.
func ClangAt(h *host.Host, p string) Clang {
	resolved := h.Real(p)
	if bin := path.Dir(resolved); !h.Same(bin, path.Dir(p)) && h.Same(bin+"/clang++", p) {
		p = bin + "/clang++"
	}
	c := Clang{Path: p}
	for _, name := range []string{path.Base(resolved), path.Base(p), path.Base(path.Dir(path.Dir(resolved)))} {
		for _, stem := range []string{"clang-", "clang++-", "llvm-", "llvm"} {
			if number, ok := strings.CutPrefix(name, stem); ok && c.Major == 0 {
				c.Major = version.Major(number)
			}
		}
	}
	if prefix := c.Prefix(); c.Major == 0 && path.Base(path.Dir(prefix)) == "llvm" { // Gentoo's llvm/19
		c.Major = version.Major(path.Base(prefix))
	}
	for _, dir := range resourceDirs(h.Lenient(), c.Prefix()) {
		major := version.Major(path.Base(dir))
		if c.Major == 0 || c.Major == major && (c.ResourceDir == "" || h.IsDir(dir+"/include")) {
			c.Major, c.ResourceDir = major, dir
		}
	}
	return c
}
