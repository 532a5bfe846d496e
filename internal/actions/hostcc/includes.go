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

// systemDirs returns the toolchain's system directories, in their order, with clang's own headers in the place of the other compiler's.
func systemDirs(searched, plainDirs []string, clangIntrinsics string) []string {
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
	return slices.Insert(slices.DeleteFunc(dirs, holdsIntrinsics), i, clangIntrinsics)
}

// SearchFlags give clang the toolchain's system directories. They are cc1's options, since -isystem would come before
// clang's cuda_wrappers, whose <new> and <algorithm> device code needs.
func (o Options) SearchFlags() []string {
	flags := []string{"-nostdinc"}
	for _, dir := range o.SystemDirs {
		flags = append(flags, "-Xclang", "-internal-isystem", "-Xclang", dir)
	}
	return flags
}

// SearchFlagsForEditor are SearchFlags for a tool, such as clangd, that may be of another release than the
// compiler. Such a tool cannot read the compiler's intrinsics, so it is left to put its own after the C++ library.
func (o Options) SearchFlagsForEditor() []string {
	var flags []string
	isCXXLibrary := true
	for _, dir := range o.SystemDirs {
		switch {
		case holdsIntrinsics(dir):
			isCXXLibrary = false
		case isCXXLibrary:
			flags = append(flags, "-stdlib++-isystem", dir)
		default:
			flags = append(flags, "-Xclang", "-internal-isystem", "-Xclang", dir)
		}
	}
	return flags
}
