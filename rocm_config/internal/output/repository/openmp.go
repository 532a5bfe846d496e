package repository

import (
	"cmp"
	"path"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/policy/placement"
)

// openMP returns the target of clang's own OpenMP library. Host code that clang compiles with
// -fopenmp calls it, and gcc would link libgomp, which lacks those functions.
func (b *builder) openMP() library {
	found, looked := b.Install.OpenMP(b.Clang.Clang, b.Clang.Answer.Triple)
	if !found.Exists() {
		file := "missing/openmp.txt"
		lines := []string{"error: a HIP source is compiled with -fopenmp, and " + b.DescribeClang() + " has no OpenMP library"}
		for _, dir := range looked {
			lines = append(lines, "    no libomp.so in "+b.place.ActionPath(dir))
		}
		b.files["rocm/"+file] = strings.Join(lines, "\n") + "\n  fix: " + b.HowToAdd(install.OpenMPPart) + "\n"
		return library{missing: file}
	}
	if b.place.IsInput(found.Path) {
		// A program finds the library in the runfiles, or in DistView when it runs from bazel-bin.
		soname := cmp.Or(found.Soname, linkName(found))
		l := library{imported: path.Join(placement.DistView, "lib", linkName(found))}
		l.files = []string{path.Join(b.runfilesLibraries(), soname)}
		for _, name := range []string{l.imported, l.files[0], path.Join(placement.DistView, "lib", soname)} {
			b.link(name, found.Path)
		}
		return l
	}
	flags := []string{found.Path}
	if dir := path.Dir(b.h.Real(found.Path)); !b.Install.SearchedAnyway(dir) {
		flags = append(flags, linkerOption("-rpath", dir)...)
	}
	return library{linkopts: asLinkopts(flags...)}
}
