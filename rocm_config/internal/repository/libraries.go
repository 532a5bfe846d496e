package repository

import (
	"cmp"
	"path"
	"slices"

	"rules_rocm/rocm_config/internal/config"
	"rules_rocm/rocm_config/internal/gfx"
	"rules_rocm/rocm_config/internal/install"
	"rules_rocm/rocm_config/internal/placement"
)

// library is the target of one component.
type library struct {
	// missing is a file that says why the target cannot be built, or "".
	missing string
	// linkopts link a library by its path; imported is a pinned one, which is a declared input.
	linkopts []string
	imported string
	// data and dataDirs are what it needs at run time.
	data, dataDirs []string
	deps, includes []string
}

func (b *builder) runfilesRoot() string { return cmp.Or(b.Compat.RunfilesRoot, placement.DistView) }

func (b *builder) library(c config.Component) library {
	if !c.Usable() {
		file := "missing/" + c.Name + ".txt"
		b.files["rocm/"+file] = "error: this build needs " + c.Title + ", which the ROCm in " + b.Install.Root() + " lacks\n" +
			"    " + b.Lacks(c) + "\n  fix: " + b.HowToAdd(c.Name) + "\n"
		return library{missing: file}
	}
	l := library{includes: b.includeDirs(b.Compat.BareIncludesOf[c.Name])}
	for _, name := range b.Compat.DepsOf[c.Name] {
		l.deps = append(l.deps, ":"+name)
	}
	if c.Library.Exists() && !slices.Contains(b.Compat.RunfilesOnly, c.Name) {
		if b.place.IsInput(c.Library.Path) {
			l.imported = path.Join(placement.DistView, "lib", linkName(c.Library))
		} else {
			l.linkopts = asLinkopts(append(searchFlags("-rpath-link", b.libraryDirs()), b.bySoname(c.Library))...)
		}
	}
	for _, file := range b.runtime[c.Name] {
		if name := b.viewed(path.Join(b.runfilesRoot(), file.Name)); file.Dir {
			l.dataDirs = append(l.dataDirs, name...)
		} else {
			l.data = append(l.data, name...)
		}
	}
	if c.Name == install.HIP && b.place.Pinned() && b.Compat.BitcodeInRunfiles {
		l.dataDirs = append(l.dataDirs, placement.DistView+"/amdgcn/bitcode")
	}
	return l
}

// bySoname prefers the path that changes with the soname, so that an upgrade links again.
func (b *builder) bySoname(l install.Library) string {
	if p := path.Join(path.Dir(l.Path), l.Soname); l.Soname != "" && b.h.Same(p, l.Path) {
		return p
	}
	return l.Path
}

// includeDirs returns the directories of the header view that hold those components' headers.
func (b *builder) includeDirs(components []string) []string {
	var dirs []string
	for _, name := range components {
		if b.Component(name).IncludeDir != "" {
			dirs = append(dirs, placement.IncludeView+"/"+name)
		}
	}
	return dirs
}

// headerDeps returns the tree's own headers of libdrm, where the install has none. The machine's
// would not do for a toolchain with a sysroot.
func (b *builder) headerDeps() []string {
	isLibdrm := func(e install.Entry) bool { return install.Within(e.Name, install.Libdrm) }
	if b.Compat.LibdrmHeaders == "" || slices.ContainsFunc(b.includes, isLibdrm) {
		return nil
	}
	return []string{b.Compat.LibdrmHeaders}
}

// libraryDirs returns the directories of the install's libraries that the loader must be told of.
func (b *builder) libraryDirs() []string {
	var dirs []string
	for _, c := range b.Components {
		dir := path.Dir(c.Library.Path)
		if c.Library.Soname != "" && !b.place.IsInput(dir) && !slices.Contains(dirs, dir) && !b.Install.SearchedAnyway(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func searchFlags(option string, dirs []string) []string {
	var flags []string
	for _, dir := range dirs {
		flags = append(flags, linkerOption(option, dir)...)
	}
	return flags
}

func (b *builder) rpaths() placement.Rpaths {
	return b.place.Rpaths(b.libraryDirs(), path.Join(b.runfilesRoot(), "lib"))
}

// unwantedKernels returns patterns for the kernel files of processors that are not built for.
func (b *builder) unwantedKernels() []string {
	unknown := func(t gfx.Target) bool { return t.IsGeneric() || t.Processor == gfx.SPIRV }
	if !b.Compat.OnlyChosenKernels || len(b.Targets) == 0 || slices.ContainsFunc(b.Targets, unknown) {
		return nil
	}
	var patterns []string
	for _, p := range gfx.Processors() {
		if p.Kind != gfx.Generic && !slices.ContainsFunc(b.Targets, func(t gfx.Target) bool { return t.Processor == p.Name }) {
			patterns = append(patterns, "**/*"+p.Name+"*", "**/"+p.Name+"/**")
		}
	}
	return patterns
}

func (b *builder) umbrellaDeps() []string {
	var deps []string
	for _, name := range b.Compat.Umbrella {
		if since := install.Named(name).Since; !b.Release.Before(since.Major, since.Minor) {
			deps = append(deps, ":"+name)
		}
	}
	return deps
}
