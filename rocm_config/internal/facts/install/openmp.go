package install

import (
	"path"
	"slices"
)

// OpenMP finds the OpenMP library of a clang with that default target. It also returns where it looked.
func (in *Install) OpenMP(c Clang, triple string) (Library, []string) {
	dirs := slices.Compact([]string{path.Join(c.Prefix(), "lib"), path.Join(c.Prefix(), "lib", triple), path.Join(c.Prefix(), "lib64")})
	dirs = appendNew(dirs, in.LibDirs()...)
	for _, dir := range dirs {
		if p := path.Join(dir, "libomp.so"); in.h.Lenient().IsFile(p) {
			return Library{p, in.soname(p)}, dirs
		}
	}
	return Library{}, dirs
}
