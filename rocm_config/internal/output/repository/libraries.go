package repository

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// library is the target of one component.
type library struct {
	// missing is a file that says why the target cannot be built, or "".
	missing string
	// linkopts link a library by its path; imported is a pinned one, which is a declared input.
	linkopts []string
	imported string
	// linkInputs are the pinned libraries that it needs, which GNU ld reads too.
	linkInputs []string
	// group is set for a library of a lock that another repository holds.
	group string
	runfiles
	deps, includes, defines []string
}

// smiTarget is the SMI library that RCCL uses. The two must not share a process.
const smiTarget = "smi"

func (b *builder) smi() library {
	if b.Release.Before(7, 13) {
		return library{deps: []string{":" + install.ROCmSMI}}
	}
	return library{deps: []string{":" + install.AMDSMI}}
}

func (b *builder) runfilesRoot() string { return cmp.Or(b.Compat.RunfilesRoot, placement.DistView) }

// missing writes why a component cannot be used and returns that file, or returns "" if it can.
func (b *builder) missing(c config.Component) string {
	lacks, cure := b.lacksOfAddition(c.Component), "install it, or correct the library's attributes in rocm.library or rocm_component"
	if !c.Usable() {
		lacks = slices.Insert(lacks, 0, b.Lacks(c))
		if slices.ContainsFunc(install.Components(), func(row *install.Component) bool { return row.Name == c.Name }) {
			cure = b.HowToAdd(c.Name)
		}
	}
	if len(lacks) == 0 {
		return ""
	}
	file := "missing/" + c.Name + ".txt"
	b.files["rocm/"+file] = "error: this build needs " + c.Title + ", which the ROCm in " + b.Install.Root() + " lacks\n" +
		"    " + strings.Join(lacks, "\n    ") + "\n  fix: " + cure + "\n"
	return file
}

// searchDirs returns a component's own directories of headers, for an attribute that Bazel expands.
func searchDirs(c *install.Component) []string {
	var dirs []string
	for _, dir := range c.SearchDirs {
		dirs = append(dirs, strings.ReplaceAll(path.Join(placement.IncludeView, dir), "$", "$$"))
	}
	return dirs
}

func (b *builder) library(c config.Component) library {
	if split := c.InHIPBefore; split.Major != 0 && c.Group == "" && !c.Usable() && b.Component(install.HIP).Found.Before(split.Major, split.Minor) {
		return library{deps: []string{":" + install.HIP}}
	}
	l := library{defines: asLinkopts(c.Defines...), group: c.Group}
	for _, name := range union(b.Compat.DepsOf[c.Name], c.Deps) {
		l.deps = append(l.deps, ":"+name)
	}
	if c.Group != "" {
		return l
	}
	if file := b.missing(c); file != "" {
		return library{missing: file}
	}
	l.runfiles, l.includes = b.runfilesOf(c.Name), union(b.includeDirs(b.Compat.BareIncludesOf[c.Name]), searchDirs(c.Component))
	if c.Library.Exists() && !slices.Contains(b.Compat.RunfilesOnly, c.Name) {
		if b.place.IsInput(c.Library.Path) {
			l.imported = path.Join(placement.DistView, "lib", linkName(c.Library))
			l.linkInputs, l.linkopts = b.linkInputs(l.files)
		} else {
			l.linkopts = asLinkopts(append(searchFlags("-rpath-link", b.libraryDirs()), b.bySoname(c.Library))...)
		}
	}
	if c.Name == install.HIP && b.place.Pinned() && b.Compat.BitcodeInRunfiles {
		l.dirs = append(l.dirs, placement.DistView+"/amdgcn/bitcode")
	}
	return l
}

// linkInputs returns the shared libraries among some files of //rocm, and the linkopts that lead GNU ld to them.
// It would otherwise take the machine's for what a library needs, or fail.
func (b *builder) linkInputs(files []string) (libraries, linkopts []string) {
	var dirs []string
	for _, file := range files {
		if strings.Contains(path.Base(file), ".so") {
			libraries, dirs = append(libraries, file), union(dirs, []string{b.place.ExecPath(path.Dir(file))})
		}
	}
	return libraries, asLinkopts(searchFlags("-rpath-link", dirs)...)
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
	for _, c := range b.components {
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

func (b *builder) runfilesLibraries() string { return path.Join(b.runfilesRoot(), "lib") }

func (b *builder) rpaths() placement.Rpaths {
	return b.place.Rpaths(b.libraryDirs(), b.runfilesLibraries())
}

// rpathFlags make a pinned toolkit's a DT_RPATH. A DT_RUNPATH serves only what the program itself
// needs, and the machine's libraries would be loaded for the rest.
func (b *builder) rpathFlags(dirs []string) []string {
	if b.place.Pinned() && len(dirs) > 0 {
		return append(searchFlags("-rpath", dirs), "-Wl,--disable-new-dtags")
	}
	return searchFlags("-rpath", dirs)
}

// unwantedKernels returns patterns for the kernel files of processors that are not built for.
func (b *builder) unwantedKernels() []string {
	if !b.Compat.OnlyChosenKernels {
		return nil
	}
	var patterns []string
	for _, p := range gfx.Processors() {
		if p.Kind != gfx.Generic && !b.builtFor(p.Name) {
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
