package repository

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/finding"
)

// library holds the attributes of one component's target.
type library struct {
	// errorFile names a file that says why the target cannot be built, or is "".
	errorFile string
	// linkopts link a local library by its path. A downloaded library is a declared input, and imported names it.
	linkopts []string
	imported string
	// archive names relocatable device code, which the hub imports, or is "".
	archive string
	// linkInputs are the shared libraries that a downloaded library depends on, which GNU ld reads too.
	linkInputs []string
	// group names the group of a lock whose repository holds the library, or is "".
	group string
	// lockedTargets are the only GPU targets that the lock has its kernels for, or nil. lockCommand updates the lock.
	lockedTargets []string
	lockCommand   string
	runfiles
	deps, includes, defines []string
}

// smiTarget stands for the SMI library that the release's RCCL uses: rocm_smi or amd_smi. A process must not load both.
const smiTarget = "smi"

func (b *builder) smi() library {
	if b.Release.Before(7, 13) {
		return library{deps: []string{":" + install.ROCmSMI}}
	}
	return library{deps: []string{":" + install.AMDSMI}}
}

// errorFileFor returns the name of a file that says why a component cannot be used, or "" if it can be.
func (b *builder) errorFileFor(c config.Component) string {
	missing, fix := b.missingUserFiles(c.Component), "install it, or correct the library's attributes in rocm.library or rocm_component"
	if !c.Usable() {
		missing = slices.Insert(missing, 0, b.DescribeMissing(c))
		if config.IsKnownComponent(c.Name) {
			fix = b.HowToAdd(c.Name)
		}
	}
	if len(missing) == 0 {
		return ""
	}
	what := "this build needs " + c.Title + ", which the ROCm in " + b.Install.Root() + " lacks"
	return b.writeErrorFile(c.Name, finding.Finding{What: what, Where: missing, Fix: fix})
}

// writeErrorFile writes the message that a target fails with when it is built, and returns the file's name in //rocm.
func (b *builder) writeErrorFile(target string, f finding.Finding) string {
	file := "missing/" + target + ".txt"
	b.files["rocm/"+file] = "error: " + plainMessage(finding.List{f}) + "\n"
	return file
}

// searchDirs returns a component's extra include directories, escaped for the includes attribute, in which Bazel
// expands "$".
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
	l := library{defines: escapeForAttribute(c.Defines...), group: c.Group}
	for _, name := range union(b.Compat.DepsOf[c.Name], c.Deps) {
		l.deps = append(l.deps, ":"+name)
	}
	if c.Group != "" {
		return l
	}
	if file := b.errorFileFor(c); file != "" {
		return library{errorFile: file}
	}
	l.runfiles, l.includes = b.runfilesOf(c.Name), union(b.includeDirs(b.Compat.BareIncludesOf[c.Name]), searchDirs(c.Component))
	if c.IsRelocatable && b.place.CanLink() {
		l.archive = path.Join(placement.DistView, "lib", linkName(c.Library))
	} else if c.Library.Exists() && !slices.Contains(b.Compat.RunfilesOnly, c.Name) {
		if b.place.IsInput(c.Library.Path) {
			l.imported = path.Join(placement.DistView, "lib", linkName(c.Library))
			l.linkInputs, l.linkopts = b.linkInputs(l.files)
		} else {
			l.linkopts = escapeForAttribute(append(linkerOptionForEach("-rpath-link", b.libraryDirs()), b.linkPath(c.Library))...)
		}
	}
	if c.Name == install.HIP && b.place.Downloaded() && b.Compat.BitcodeInRunfiles {
		l.dirs = append(l.dirs, placement.DistView+"/amdgcn/bitcode")
	}
	return l
}

// includeDirs returns the directories in placement.IncludeView that hold those components' headers.
func (b *builder) includeDirs(components []string) []string {
	var dirs []string
	for _, name := range components {
		if b.Component(name).IncludeDir != "" {
			dirs = append(dirs, placement.IncludeView+"/"+name)
		}
	}
	return dirs
}

// headerDeps returns the label of the workspace's libdrm headers if the install has none. The system's would be
// invisible to a toolchain with a sysroot.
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
