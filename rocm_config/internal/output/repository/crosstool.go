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
	for _, entry := range b.includes { // In a tree of links, as Nix and Spack make, each entry resolves to another directory.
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
