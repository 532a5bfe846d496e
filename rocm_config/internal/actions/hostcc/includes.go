package hostcc

import (
	"os"
	"path"
	"slices"
	"strings"
)

// holdsIntrinsics reports whether a directory holds a compiler's intrinsics, which no other compiler can read.
func holdsIntrinsics(dir string) bool {
	has := func(name string) bool {
		_, err := os.Stat(dir + "/" + name)
		return err == nil
	}
	return path.Base(dir) == "include-fixed" || has("stdarg.h") && !has("stdio.h")
}

// searchOptions gives clang the toolchain's system directories, in their order, with clang's own
// headers in the place of the other compiler's. They are cc1's options, since -isystem would come
// before clang's cuda_wrappers, whose <new> and <algorithm> device code needs.
func searchOptions(searched, plainDirs []string, clangIntrinsics string) []string {
	dirs := slices.DeleteFunc(slices.Clone(searched), func(dir string) bool { return slices.Contains(plainDirs, path.Clean(dir)) })
	i := slices.IndexFunc(dirs, holdsIntrinsics)
	if i < 0 { // after the C++ library, which wraps some of them
		for j, dir := range dirs {
			if strings.Contains(dir, "/c++/") {
				i = j
			}
		}
		i++
	}
	options := []string{"-nostdinc"}
	for _, dir := range slices.Insert(slices.DeleteFunc(dirs, holdsIntrinsics), i, clangIntrinsics) {
		options = append(options, "-Xclang", "-internal-isystem", "-Xclang", dir)
	}
	return options
}
