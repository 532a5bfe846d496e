package repository

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/finding"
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

// missing writes why a component cannot be used and returns that file, or returns "" if it can.
func (b *builder) missing(c config.Component) string {
	lacks, cure := b.lacksOfAddition(c.Component), "install it, or correct the library's attributes in rocm.library or rocm_component"
	if !c.Usable() {
		lacks = slices.Insert(lacks, 0, b.Lacks(c))
		if config.IsKnownComponent(c.Name) {
			cure = b.HowToAdd(c.Name)
		}
	}
	if len(lacks) == 0 {
		return ""
	}
	what := "this build needs " + c.Title + ", which the ROCm in " + b.Install.Root() + " lacks"
	return b.writeErrorFile(c.Name, finding.Finding{What: what, Where: lacks, Cure: cure})
}

// writeErrorFile writes the message that a target fails with when it is built, and returns the file's name in //rocm.
func (b *builder) writeErrorFile(target string, f finding.Finding) string {
	file := "missing/" + target + ".txt"
	b.files["rocm/"+file] = "error: " + message(finding.List{f}) + "\n"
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

func (b *builder) umbrellaDeps() []string {
	var deps []string
	for _, name := range b.Compat.Umbrella {
		if since := install.Named(name).Since; !b.Release.Before(since.Major, since.Minor) {
			deps = append(deps, ":"+name)
		}
	}
	return deps
}
