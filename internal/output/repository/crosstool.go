package repository

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/install"
)

// crosstoolValues holds what the C++ toolchain in //crosstool needs to know about this machine.
type crosstoolValues struct {
	compiler, triple, sysroot, binutils string
	includes                            []string
	compileFlags, cxxFlags, linkFlags   []string
	// hipFlags link HIP into the programs that use it, and rpaths let them find it.
	hipFlags, rpaths []string
	startEndLib      bool
}

func (b *builder) crosstool(s *toolkit.Settings) crosstoolValues {
	t := crosstoolValues{
		compiler: "gcc", triple: cmp.Or(b.HostCompiler.Triple, b.Clang.Probe.Triple, "local"), sysroot: s.Sysroot, binutils: b.HostCompiler.Binutils,
		includes: b.builtinIncludes(s), cxxFlags: []string{"-std=" + cmp.Or(b.Compat.Dialect, "c++17")},
		compileFlags: []string{"-no-canonical-prefixes"}, linkFlags: []string{"-no-canonical-prefixes"},
		rpaths: escapeForFeature(b.rpathFlags(b.rpaths().Always)...), startEndLib: b.HostCompiler.Linker != "",
	}
	if b.HostCompiler.IsClang {
		t.compiler = "clang"
	} else {
		t.compileFlags = append(t.compileFlags, "-fno-canonical-system-headers")
	}
	if b.HostCompiler.Linker != "" {
		t.linkFlags = append(t.linkFlags, "-fuse-ld="+b.HostCompiler.Linker)
	}
	if b.HostCompiler.Binutils != "/usr/bin" {
		t.linkFlags = append(t.linkFlags, escapeForFeature("-B"+b.HostCompiler.Binutils)...)
	}
	if len(s.Runtime) > 0 {
		t.hipFlags = escapeForFeature(slices.Concat(
			linkerOptionForEach("-rpath-link", b.libraryDirs()), []string{"-Wl,--push-state,--as-needed", s.Runtime[0], "-Wl,--pop-state"},
		)...)
	}
	return t
}

// builtinIncludes returns the toolchain's cxx_builtin_include_directories. It lists each directory both as given and
// with links resolved, since one compile can report headers under both.
func (b *builder) builtinIncludes(s *toolkit.Settings) []string {
	dirs := slices.Concat(b.HostCompiler.Includes, b.Clang.Probe.Includes)
	if dir := b.Clang.ResourceDir; dir != "" {
		dirs = append(dirs, dir+"/include", dir+"/share")
	}
	for _, c := range b.Components {
		if c.IncludeDir != "" {
			dirs = append(dirs, c.IncludeDir)
		}
	}
	for _, entry := range b.includes { // In a tree of links, as Nix and Spack make, each entry resolves to another directory.
		if resolved := b.h.Real(entry.Path); !install.Within(resolved, b.h.Real(path.Dir(entry.Path))) {
			dirs = append(dirs, path.Dir(resolved))
		}
		dirs = append(dirs, path.Dir(entry.Path))
	}
	var paths []string
	if b.place.Downloaded() {
		paths = append(paths, s.HIPInclude)
	}
	for _, dir := range dirs {
		if path.IsAbs(dir) && validForBazel(dir) && b.h.Lenient().IsDir(dir) {
			paths = append(paths, parsablePrefix(b.place.ActionPath(path.Clean(dir))), parsablePrefix(b.place.ActionPath(b.h.Real(dir))))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// parsablePrefix cuts a directory before the first component that has a character which Bazel misreads in a .d file.
// The whole path would never match the headers that the compiler reports.
func parsablePrefix(dir string) string {
	if i := strings.IndexFunc(dir, func(r rune) bool { return r > '~' || r == '$' || r == '#' || r == '\\' }); i >= 0 {
		return path.Dir(dir[:i] + "x")
	}
	return dir
}
