package install

import (
	"path"
	"slices"
)

// OpenMP finds the libomp.so of a clang whose default target is triple. It also returns the directories that
// it searched.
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
