// Package catalog gives rocm_lock what rocm_config knows: the tables of components, packages and
// processors, and how to read a version and a soname.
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

// HIP is the component of the runtime.
const HIP = install.HIP

// Part is a component, or a part of the toolchain, with its packages. A # in a name stands for clang's major version.
type Part struct {
	Name string
	// Packages are empty where no package is known.
	install.PackageNames
	// Deps are the components that its target links too.
	Deps []string
}

func part(name string, deps ...string) Part { return Part{name, install.PackageNamesOf(name), deps} }

// Components returns the libraries that have a target, HIP first.
func Components() []Part {
	var parts []Part
	for _, c := range install.Components() {
		parts = append(parts, part(c.Name, c.Deps...))
	}
	return parts
}

// Toolchain returns the parts without which no kernel builds, beside HIP.
func Toolchain() []Part {
	return []Part{part(install.ClangPart), part(install.LinkerPart), part(install.BundlerPart), part(install.BitcodePart)}
}

// Options returns the parts of the toolchain that must be asked for.
func Options() []Part { return []Part{part(install.OpenMPPart), part(install.EmulatorPart)} }

// Targets returns the GPU targets in a list, sorted and in their canonical spellings. A family stands for its members.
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

// List returns the entries of a list as it is typed or pasted.
func List(text string) []string { return gfx.Split(text) }

// Command returns a command line to paste.
func Command(args ...string) string { return words.Join(args) }

// PackageFamily returns what TheRock's packages for a processor's family end in.
func PackageFamily(processor string) string { return gfx.PackageFamily(processor) }

// Reads reports whether Open may read the contents of a file.
func Reads(file string) bool {
	return slices.ContainsFunc(install.Components(), func(c *install.Component) bool {
		return slices.ContainsFunc(c.Headers, func(header string) bool { return strings.HasSuffix(file, "include/"+header) }) ||
			slices.ContainsFunc(c.Libraries, func(stem string) bool { return strings.HasPrefix(path.Base(file), stem) })
	})
}

// Tree is unpacked packages.
type Tree struct{ h *host.Host }

// Open returns the packages that were unpacked into a directory.
func Open(dir string) (Tree, error) {
	h, err := host.Open(dir)
	return Tree{h}, err
}

// Root returns the root of the install that has HIP, from the top of the tree, or "".
func (t Tree) Root() string {
	for root := range install.Unpacked(t.h, "/") {
		if install.Open(t.h, root).HIPVersion().Exists() {
			return cmp.Or(strings.TrimPrefix(t.h.Real(root), "/"), ".")
		}
	}
	return ""
}

// Library is what a tree has of a component.
type Library struct {
	Version, Soname string
	// Lacks is the file without which it cannot be used, or "".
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
