// Package catalog lets rocm_lock use what is internal to rocm_config: the tables of components, packages and
// processors, and the code that reads a library's version and soname.
package catalog

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/format/version"
	"rules_rocm/rocm_config/internal/format/words"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// HIP is the name of the HIP runtime's component.
const HIP = install.HIP

// Part is a component or a part of the toolchain, with its deb packages. A # in a package's name stands for
// clang's major version.
type Part struct {
	Name string
	// A name in PackageNames is "" if that packager has no known package.
	install.PackageNames
	// Deps are the components that its Bazel target depends on.
	Deps []string
}

func part(name string, deps ...string) Part { return Part{name, install.PackageNamesOf(name), deps} }

// Components returns the components that have a Bazel target, with HIP first.
func Components() []Part {
	var parts []Part
	for _, c := range install.Components() {
		parts = append(parts, part(c.Name, c.Deps...))
	}
	return parts
}

// Toolchain returns the parts that every HIP compile needs, besides HIP itself.
func Toolchain() []Part {
	return []Part{part(install.ClangPart), part(install.LinkerPart), part(install.BundlerPart), part(install.BitcodePart)}
}

// Options returns the parts of the toolchain that are locked only on request.
func Options() []Part { return []Part{part(install.OpenMPPart), part(install.EmulatorPart)} }

// Targets parses a list of GPU targets, and returns their canonical spellings in order. A family, such as
// gfx110X-all, expands to its processors.
func Targets(list string) ([]string, error) {
	var targets []gfx.Target
	for entry := range gfx.Entries(list) {
		if members := gfx.Members(strings.ToLower(entry)); members != nil {
			for _, member := range members {
				targets = gfx.Add(targets, gfx.Target{Processor: member})
			}
			continue
		}
		t, err := gfx.Parse(entry)
		name, _, _ := strings.Cut(strings.ToLower(entry), ":")
		if _, known := gfx.Lookup(gfx.Describe(name).Name); !known {
			var names []string
			for _, p := range gfx.Processors() {
				names = append(names, p.Name)
			}
			return nil, fmt.Errorf("unknown target %.60q; the nearest is %s\n    the targets are: %s", entry, gfx.Suggest(entry, names), strings.Join(names, ", "))
		} else if err != nil {
			return nil, err
		}
		targets = gfx.Add(targets, t)
	}
	return slices.SortedFunc(slices.Values(gfx.Strings(targets)), version.CompareNames), gfx.CheckCombination(targets)
}

// List splits text at commas, semicolons and spaces.
func List(text string) []string { return gfx.Split(text) }

// Command returns a command line that is quoted for a shell.
func Command(args ...string) string { return words.Join(args) }

// PackageFamily returns the suffix of TheRock's packages for a processor's family, such as gfx110x.
func PackageFamily(processor string) string { return gfx.PackageFamily(processor) }

// Reads reports whether a Tree may read the contents of a file. Other files need not be unpacked.
func Reads(file string) bool {
	return slices.ContainsFunc(install.Components(), func(c *install.Component) bool {
		return slices.ContainsFunc(c.Headers, func(header string) bool { return strings.HasSuffix(file, "include/"+header) }) ||
			slices.ContainsFunc(c.Libraries, func(stem string) bool { return strings.HasPrefix(path.Base(file), stem) })
	})
}

// Tree is a directory into which packages were unpacked.
type Tree struct{ h *host.Host }

// Open returns the Tree in dir.
func Open(dir string) (Tree, error) {
	h, err := host.Open(dir)
	return Tree{h}, err
}

// Root returns the root of the install that has HIP, relative to the top of the tree, or "".
func (t Tree) Root() string {
	for root := range install.Unpacked(t.h, "/") {
		if install.Open(t.h, root).HIPVersion().Exists() {
			return cmp.Or(strings.TrimPrefix(t.h.Real(root), "/"), ".")
		}
	}
	return ""
}

// Library describes one component in a Tree.
type Library struct {
	Version, Soname string
	// Lacks names a missing file without which the component cannot be used, or is "".
	Lacks string
}

// Library reads a component of the install at root.
func (t Tree) Library(root, component string) (Library, error) {
	in, c := install.Open(t.h, path.Join("/", root)), install.Named(component)
	found, file := in.Version(c), in.Library(c)
	l := Library{Soname: file.Soname}
	switch {
	case found.Err != nil:
		return l, fmt.Errorf("cannot read the version of %s from %s: %w", c.Title, found.From, found.Err)
	case c.Headers != nil && in.IncludeDir(c) == "":
		l.Lacks = path.Join(root, "include", c.Headers[0])
	case c.Libraries != nil && !file.Exists():
		l.Lacks = c.Libraries[0] + " in " + path.Join(root, "lib")
	case found.Exists():
		l.Version = found.String()
	}
	return l, nil
}
