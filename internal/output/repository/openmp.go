package repository

import (
	"cmp"
	"path"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/finding"
)

// openMP returns the target for libomp. Host code that clang compiles with -fopenmp calls it, and gcc would link
// libgomp, which lacks those functions.
func (b *builder) openMP() library {
	found, looked := b.Install.OpenMP(b.Clang.Clang, b.Clang.Probe.Triple)
	if !found.Exists() {
		f := finding.Finding{What: "a HIP source is compiled with -fopenmp, and " + b.DescribeClang() + " has no OpenMP library", Fix: b.HowToAdd(install.OpenMPPart)}
		for _, dir := range looked {
			f.Where = append(f.Where, "no libomp.so in "+b.place.ActionPath(dir))
		}
		return library{errorFile: b.writeErrorFile("openmp", f)}
	}
	if b.place.IsInput(found.Path) {
		// A program finds the library in the runfiles, or in DistView when it runs from bazel-bin.
		soname := cmp.Or(found.Soname, linkName(found))
		l := library{imported: path.Join(placement.DistView, "lib", linkName(found))}
		l.files = []string{path.Join(b.runfilesLibDir(), soname)}
		for _, name := range []string{l.imported, l.files[0], path.Join(placement.DistView, "lib", soname)} {
			b.link(name, found.Path)
		}
		return l
	}
	flags := []string{found.Path}
	if dir := path.Dir(b.h.Real(found.Path)); !b.Install.SearchedAnyway(dir) {
		flags = append(flags, linkerOption("-rpath", dir)...)
	}
	return library{linkopts: escapeForAttribute(flags...)}
}
