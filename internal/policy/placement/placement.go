// Package placement turns the paths of an install into the paths that actions, runfiles and rpaths use.
//
// A local install is on the machine that runs Bazel, and actions use its absolute paths. A remote install
// is only on the executors, so the repository can neither link to it nor watch it. A downloaded install was
// downloaded by Bazel: its files are declared inputs, and no action may contain its absolute path, which
// differs between output bases.
package placement

import (
	"path"
	"strings"

	"rules_rocm/internal/facts/install"
)

// Names in the generated repository. The directories are relative to Package.
const (
	// Package is the Bazel package that holds the install's files.
	Package = "rocm"
	// DistView is a tree of links that gives any install the layout of AMD's /opt/rocm.
	DistView = "rocm_dist"
	// IncludeView is a tree of links to the install's headers, so that #include "rocm/include/..." works.
	IncludeView = "rocm/include"
	// ToolkitLink is a link to a downloaded toolkit as it was unpacked.
	ToolkitLink = "toolkit"
)

// Placement says whether an install is local, remote or downloaded. The zero value changes no path, and is for commands
// that run outside Bazel.
type Placement struct {
	// Repository is the repository's directory under external/.
	Repository string
	// Toolkit is the real path of the directory in which Bazel unpacked a downloaded toolkit, or "".
	Toolkit string
	// OtherTrees are the directories of the other groups of a lock that the group in Toolkit needs.
	OtherTrees []string
	// Remote is set when this machine is an executor.
	Remote bool
}

// Downloaded reports whether the install's files are inputs of the actions.
func (p Placement) Downloaded() bool { return p.Toolkit != "" }

// IsLocal reports whether the install is on the machine that runs Bazel, outside of what Bazel downloaded.
func (p Placement) IsLocal() bool { return !p.Downloaded() && !p.Remote }

// CanLink reports whether the repository can hold symbolic links to the install.
func (p Placement) CanLink() bool { return !p.Remote }

// Watches reports whether the rule must watch a file. A downloaded toolkit is tracked by its hash, and
// an executor is not tracked at all.
func (p Placement) Watches(file string) bool { return !p.Remote && !p.IsInput(file) }

// IsInput reports whether a file of this machine reaches actions as a declared input.
func (p Placement) IsInput(file string) bool { return p.treeOf(file) != "" }

// treeOf returns the unpacked directory that holds a file, or "".
func (p Placement) treeOf(file string) string {
	for _, tree := range append([]string{p.Toolkit}, p.OtherTrees...) {
		if tree != "" && install.Within(file, tree) {
			return tree
		}
	}
	return ""
}

// OfGroup returns the placement of one group of this locked toolkit, without fetching the group. The rules in
// bzl/private derive the same repository name.
func (p Placement) OfGroup(group string) Placement {
	return Placement{Repository: p.Repository + "_lib_" + group, Toolkit: p.Toolkit}
}

// InputName returns the name, relative to Package, of a file for which IsInput is true.
func (p Placement) InputName(file string) string {
	return path.Join(ToolkitLink, file[len(p.treeOf(file)):])
}

// ActionPath returns the path by which an action reaches a file of this machine.
func (p Placement) ActionPath(file string) string {
	if p.IsInput(file) {
		return p.ExecPath(p.InputName(file))
	}
	return file
}

// ExecPath returns the path, from the execution root, of a name in Package.
func (p Placement) ExecPath(name string) string {
	return path.Join("external", p.Repository, Package, name)
}

// RunfilesPath returns the path of a name in Package from the directory in which "bazel run" and
// "bazel test" start a program.
func (p Placement) RunfilesPath(name string) string {
	return path.Join("..", p.Repository, Package, name)
}

// RunTimeRoot returns the path by which a running program reaches the root of the install.
func (p Placement) RunTimeRoot(root string) string {
	if p.Downloaded() {
		return p.RunfilesPath(DistView)
	}
	return root
}

// Rpaths are the values of a program's -rpath options.
type Rpaths struct {
	// Always lets the program find the install's libraries.
	Always []string
	// Hermetic goes before Always when the user asks that libraries be loaded from the runfiles.
	Hermetic []string
}

// Rpaths returns the rpaths for an install that has its libraries in libraryDirs. The runfiles hold
// them in runfilesDir, which is a name in Package. None depends on the working directory, where anyone may have put a library.
func (p Placement) Rpaths(libraryDirs []string, runfilesDir string) Rpaths {
	var runfiles []string
	if p.CanLink() {
		runfiles = []string{originRpaths(1, path.Join(p.Repository, Package, runfilesDir)), p.execRootRpath(runfilesDir)}
	}
	if p.Downloaded() {
		return Rpaths{Always: runfiles}
	}
	return Rpaths{Always: libraryDirs, Hermetic: runfiles}
}

// execRootRpath returns the rpath for a program that lies in bazel-out/CONFIGURATION/bin/PACKAGE. One that is started
// through a link in its runfiles does too, since $ORIGIN follows that link.
//
// Bazel's own rpaths cannot be used. They lead to _solib directories that each hold one link. A library that is loaded
// through such a link has that directory as its $ORIGIN, and does not find the libraries and kernel files beside it in
// the toolkit.
func (p Placement) execRootRpath(dir string) string {
	const binDepth = 3
	return originRpaths(binDepth, p.ExecPath(dir))
}

// PackageDepths is the number of levels of packages that an rpath serves. The HIP rules extend it for a program that lies deeper.
const PackageDepths = 32

// originRpaths returns an rpath that leads from $ORIGIN to dir. The program's repository root is the given number of
// levels below the directory to which dir is relative: 1 in a copied runfiles tree, as an executor or a container has,
// and 3 in bazel-out. One linkopt serves every package, so there is an entry for each depth of package.
func originRpaths(levels int, dir string) string {
	var dirs []string
	for depth := range PackageDepths {
		dirs = append(dirs, "$ORIGIN/"+strings.Repeat("../", levels+depth)+dir)
	}
	return strings.Join(dirs, ":")
}
