package repository

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/driver"
	"rules_rocm/rocm_config/internal/facts/install"
)

// crosstool is what //crosstool's C++ toolchain needs to know of this machine.
type crosstool struct {
	compiler, triple, sysroot, binutils string
	includes                            []string
	compileFlags, cxxFlags, linkFlags   []string
	// hipFlags link HIP into the programs that use it, and rpaths let them find it.
	hipFlags, rpaths []string
	startEndLib      bool
}

func (b *builder) crosstool(s *driver.Settings) crosstool {
	t := crosstool{
		compiler: "gcc", triple: cmp.Or(b.Host.Triple, b.Clang.Answer.Triple, "local"), sysroot: s.Sysroot, binutils: b.Host.Binutils,
		includes: b.builtinIncludes(s), cxxFlags: []string{"-std=" + cmp.Or(b.Compat.Dialect, "c++17")},
		compileFlags: []string{"-no-canonical-prefixes"}, linkFlags: []string{"-no-canonical-prefixes"},
		rpaths: asFeatureFlags(b.rpathFlags(b.rpaths().Always)...), startEndLib: b.Host.Linker != "",
	}
	if b.Host.IsClang {
		t.compiler = "clang"
	} else {
		t.compileFlags = append(t.compileFlags, "-fno-canonical-system-headers")
	}
	if b.Host.Linker != "" {
		t.linkFlags = append(t.linkFlags, "-fuse-ld="+b.Host.Linker)
	}
	if b.Host.Binutils != "/usr/bin" {
		t.linkFlags = append(t.linkFlags, asFeatureFlags("-B"+b.Host.Binutils)...)
	}
	if len(s.Runtime) > 0 {
		t.hipFlags = asFeatureFlags(slices.Concat(
			searchFlags("-rpath-link", b.libraryDirs()), []string{"-Wl,--push-state,--as-needed", s.Runtime[0], "-Wl,--pop-state"},
		)...)
	}
	return t
}

// builtinIncludes returns where a compile may find headers that no rule declares. One compile can
// report headers under both the linked and the real spelling of a directory.
func (b *builder) builtinIncludes(s *driver.Settings) []string {
	dirs := slices.Concat(b.Host.Includes, b.Clang.Answer.Includes)
	if dir := b.Clang.ResourceDir; dir != "" {
		dirs = append(dirs, dir+"/include", dir+"/share")
	}
	for _, c := range b.Components {
		if c.IncludeDir != "" {
			dirs = append(dirs, c.IncludeDir)
		}
	}
	for _, entry := range b.includes { // in a tree of links, each leads to a store path of its own
		if resolved := b.h.Real(entry.Path); !install.Within(resolved, b.h.Real(path.Dir(entry.Path))) {
			dirs = append(dirs, path.Dir(resolved))
		}
		dirs = append(dirs, path.Dir(entry.Path))
	}
	var spellings []string
	if b.place.Pinned() {
		spellings = append(spellings, s.HIPInclude)
	}
	for _, dir := range dirs {
		if path.IsAbs(dir) && carriable(dir) && b.h.Lenient().IsDir(dir) {
			spellings = append(spellings, plainPart(b.place.ActionPath(path.Clean(dir))), plainPart(b.place.ActionPath(b.h.Real(dir))))
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// plainPart returns the directory above the first name that Bazel would misread in the compiler's
// list of headers, and so not match against the whole path.
func plainPart(dir string) string {
	if i := strings.IndexFunc(dir, func(r rune) bool { return r > '~' || r == '$' || r == '#' || r == '\\' }); i >= 0 {
		return path.Dir(dir[:i] + "x")
	}
	return dir
}

// toolkitFiles returns the files of a pinned toolkit that compiling and linking read, but its headers.
func (b *builder) toolkitFiles() []string {
	if !b.place.Pinned() {
		return nil
	}
	steps := b.Clang.Answer.Steps
	paths := append(b.llvmTools(), steps.Linker, steps.Bundler, b.Bitcode.Dir, b.Component(install.HIP).Library.Path)
	paths = append(paths, b.Clang.Loaded.Files...)
	if dir := b.Clang.ResourceDir; dir != "" {
		paths = append(paths, dir+"/include", dir+"/share", dir+"/lib/linux", dir+"/lib/"+b.Clang.Answer.Triple)
	}
	for _, dir := range append(b.Install.LibDirs(), b.Clang.Prefix()+"/lib") {
		for _, name := range b.h.List(dir, "lib") {
			if stem, _, shared := strings.Cut(name, ".so"); shared && (strings.HasPrefix(stem, "libLLVM") || stem == "libclang-cpp") {
				paths = append(paths, path.Join(dir, name))
			}
		}
		for _, name := range b.h.List(dir+"/rocm_sysdeps/lib", "lib") {
			paths = append(paths, path.Join(dir, "rocm_sysdeps/lib", name))
		}
	}
	var entries []install.Entry
	for _, p := range paths {
		if b.place.IsInput(p) {
			entries = append(entries, install.Entry{Name: b.place.InputName(p), Path: p})
		}
	}
	var names []string
	for _, file := range install.Files(b.h.Lenient(), entries) {
		if labelable(file.Name) {
			names = append(names, file.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
