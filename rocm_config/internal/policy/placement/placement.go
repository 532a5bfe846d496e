// Package placement turns the paths of an install into the paths that actions, runfiles and rpaths use.
//
// A local install is on the machine that runs Bazel, and actions use its absolute paths. A remote install
// is only on the executors, so the repository can neither link to it nor watch it. A pinned install was
// downloaded by Bazel: its files are declared inputs, and no action may contain its absolute path, which
// differs between output bases.
package placement

import (
	"path"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
)

// Names in the generated repository. The directories are relative to Package.
const (
	// Package is the Bazel package that holds the install.
	Package = "rocm"
	// DistView is the install in the shape of AMD's.
	DistView = "rocm_dist"
	// IncludeView is the install's headers, where "rocm/include/..." finds them.
	IncludeView = "rocm/include"
	// ToolkitLink is a pinned toolkit, in its own shape.
	ToolkitLink = "toolkit"
)

// Placement is where an install lies, as a build sees it. The zero value changes no path, and so
// serves the commands that run outside Bazel.
type Placement struct {
	// Repository is the repository's directory under external/.
	Repository string
	// Toolkit is the real path of the directory in which Bazel unpacked a pinned toolkit, or "".
	Toolkit string
	// Others are the trees of a lock that the group in Toolkit needs.
	Others []string
	// Remote is set when this machine is an executor.
	Remote bool
}

// Pinned reports whether the install's files are inputs of the actions.
func (p Placement) Pinned() bool { return p.Toolkit != "" }

// IsLocal reports whether the install is on the machine that runs Bazel, outside of what Bazel downloaded.
func (p Placement) IsLocal() bool { return !p.Pinned() && !p.Remote }

// CanLink reports whether the repository can hold symbolic links to the install.
func (p Placement) CanLink() bool { return !p.Remote }

// Watches reports whether the rule must watch a file. A pinned toolkit is tracked by its hash, and
// an executor is not tracked at all.
func (p Placement) Watches(file string) bool { return !p.Remote && !p.IsInput(file) }

// IsInput reports whether a file of this machine reaches actions as a declared input.
func (p Placement) IsInput(file string) bool { return p.treeOf(file) != "" }

func (p Placement) treeOf(file string) string {
	for _, tree := range append([]string{p.Toolkit}, p.Others...) {
		if tree != "" && install.Within(file, tree) {
			return tree
		}
	}
	return ""
}

// OfGroup returns the placement of a group of this locked toolkit, as far as it is known before that is fetched.
// bzl/private/names.bzl gives the repository the same name.
func (p Placement) OfGroup(group string) Placement {
	return Placement{Repository: p.Repository + "_lib_" + group, Toolkit: p.Toolkit}
}

// InputName returns the name in Package of a file for which IsInput holds.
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
	if p.Pinned() {
		return p.RunfilesPath(DistView)
	}
	return root
}

// Rpaths are the values of a program's -rpath options.
type Rpaths struct {
	// Always lets the program find the install's libraries.
	Always []string
	// Hermetic goes first when a flag asks that the libraries be loaded from the runfiles.
	Hermetic []string
}

// Rpaths returns the rpaths for an install that has its libraries in libraryDirs. The runfiles hold
// them in runfilesDir, which is a name in Package.
func (p Placement) Rpaths(libraryDirs []string, runfilesDir string) Rpaths {
	var runfiles []string
	if p.CanLink() {
		runfiles = []string{p.RunfilesPath(runfilesDir)}
	}
	if p.Pinned() {
		return Rpaths{Always: append(runfiles, p.execRootRpath(), fromAnyPackage(1, path.Join(p.Repository, Package, runfilesDir)))}
	}
	return Rpaths{Always: libraryDirs, Hermetic: runfiles}
}

// execRootRpath leads to a pinned toolkit's libraries from a program in bazel-out/CONFIGURATION/bin/PACKAGE,
// and from one of any depth that is started in the execution root, as a genrule's tool is.
//
// One link flag serves every package, so it has an entry for each depth. Bazel's own rpaths know the
// depth, but they lead to _solib directories that each hold one link. A library that is loaded
// through such a link takes that directory for its $ORIGIN, and misses the libraries and kernel
// files that lie beside it in the toolkit.
func (p Placement) execRootRpath() string {
	const binDepth = 3
	lib := p.ExecPath(DistView + "/lib")
	return fromAnyPackage(binDepth, lib) + ":" + lib
}

// fromAnyPackage leads to a directory from a program in any package, whose tree is some levels below that directory's start.
// With one level it serves a copy of the runfiles, as an executor or a container has, from any working directory.
func fromAnyPackage(levels int, dir string) string {
	const packageDepths = 12
	var dirs []string
	for depth := range packageDepths {
		dirs = append(dirs, "$ORIGIN/"+strings.Repeat("../", levels+depth)+dir)
	}
	return strings.Join(dirs, ":")
}
