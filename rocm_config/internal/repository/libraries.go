package repository

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/config"
	"rules_rocm/rocm_config/internal/gfx"
	"rules_rocm/rocm_config/internal/install"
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

// umbrella is what the target :rocm stands for, in the releases that have them.
var umbrella = [...]string{install.HIP, "hipblas", "hipfft", "hiprand", "hipsolver", "hipsparse", install.MIOpen, install.RocBLAS, "rocsolver"}

func (b *builder) runfilesRoot() string { return cmp.Or(b.Compat.RunfilesRoot, distView) }

func (b *builder) library(c config.Component) library {
	if !c.Usable() {
		file := "missing/" + c.Name + ".txt"
		b.files["rocm/"+file] = "error: this build needs " + c.Title + ", which the ROCm in " + b.Install.Root() + " lacks\n" +
			"    " + b.Lacks(c) + "\n  fix: " + b.Install.HowToAdd(c.Packages) + "\n"
		return library{missing: file}
	}
	var l library
	if c.Name == "rocprim" { // TensorFlow and XLA reach hipCUB through it, and both without their directory
		l.includes = b.includeDirs("rocprim", "hipcub")
		if b.Compat.Name != "" {
			l.deps = []string{":hipcub"}
		}
	}
	if c.Library.Exists() && !slices.Contains(b.Compat.RunfilesOnly, c.Name) {
		if _, pinned := b.inPackage(c.Library.Path); pinned {
			l.imported = path.Join(distView, "lib", linkName(c.Library))
		} else {
			l.linkopts = asLinkopts(append(b.searchFlags("-rpath-link", b.libraryDirs()), b.bySoname(c.Library))...)
		}
	}
	for _, file := range b.runtime[c.Name] {
		if name := b.viewed(path.Join(b.runfilesRoot(), file.Name)); file.Dir {
			l.dataDirs = append(l.dataDirs, name...)
		} else {
			l.data = append(l.data, name...)
		}
	}
	if c.Name == install.HIP && b.Toolkit != "" { // XLA reads it when it runs, under TF_ROCM_TOOLKIT_PATH
		l.dataDirs = append(l.dataDirs, distView+"/amdgcn/bitcode")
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
func (b *builder) includeDirs(components ...string) []string {
	var dirs []string
	for _, name := range components {
		if b.Component(name).IncludeDir != "" {
			dirs = append(dirs, includeView+"/"+name)
		}
	}
	return dirs
}

// libraryDirs returns the directories of the install's libraries that the loader must be told of.
func (b *builder) libraryDirs() []string {
	var dirs []string
	for _, c := range b.Components {
		dir := path.Dir(c.Library.Path)
		if c.Library.Soname != "" && b.place(dir) == dir && !slices.Contains(dirs, dir) && !b.Install.SearchedAnyway(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (b *builder) searchFlags(option string, dirs []string) []string {
	var flags []string
	for _, dir := range dirs {
		flags = append(flags, linkerOption(option, dir)...)
	}
	return flags
}

// rpaths returns the flags that let a program find the libraries.
func (b *builder) rpaths() []string {
	if b.Toolkit == "" {
		return b.searchFlags("-rpath", b.libraryDirs())
	}
	// A program is in bazel-out/CONFIGURATION/bin/PACKAGE, and one flag serves packages of every depth.
	const maxDepth = 12
	lib := b.inExecRoot(distView + "/lib")
	var dirs []string
	for depth := range maxDepth {
		dirs = append(dirs, "$ORIGIN/"+strings.Repeat("../", 3+depth)+lib)
	}
	return slices.Concat(b.runfilesRpath(), linkerOption("-rpath", strings.Join(append(dirs, lib), ":")))
}

// runfilesRpath serves a program that is started in its runfiles, as "bazel test" and "bazel run" do.
func (b *builder) runfilesRpath() []string {
	if b.Remote {
		return nil
	}
	return linkerOption("-rpath", path.Join("..", b.Name, "rocm", b.runfilesRoot(), "lib"))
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
	for _, name := range umbrella {
		if since := install.Named(name).Since; !b.Release.Before(since.Major, since.Minor) {
			deps = append(deps, ":"+name)
		}
	}
	return deps
}
