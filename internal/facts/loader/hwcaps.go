package loader

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/version"
)

// Since glibc 2.33, a directory may hold builds of a library for newer CPUs, in subdirectories such as
// glibc-hwcaps/x86-64-v3. The loader prefers the highest level that the CPU supports to the plain file.
// ROCm's other host CPU, AArch64, has no such subdirectories.
const (
	hwcapsDir    = "glibc-hwcaps"
	hwcapsPrefix = "x86-64-v"
)

// candidates returns the files that the loader tries for name in dirs, in its order.
func (l *Loader) candidates(dirs []string, name string) []string {
	var files []string
	for _, dir := range dirs {
		builds := slices.DeleteFunc(In(l.h.Newest(path.Join(dir, hwcapsDir), hwcapsPrefix), name), func(p string) bool { return !l.h.IsFile(p) })
		files = append(append(files, l.byHWCaps(builds)...), path.Join(dir, name))
	}
	return files
}

// byHWCaps returns the files that this CPU can run, with the highest level first. If the CPU is not
// known, it is taken to support every level, so that no library is wrongly reported as missing.
func (l *Loader) byHWCaps(files []string) []string {
	usable := slices.DeleteFunc(slices.Clone(files), func(p string) bool {
		if hwcapsLevel(p) == 0 {
			return false
		}
		supported, known := l.h.X86Level()
		return known && hwcapsLevel(p) > supported
	})
	slices.SortStableFunc(usable, func(a, b string) int { return hwcapsLevel(b) - hwcapsLevel(a) })
	return usable
}

// hwcapsLevel returns the x86-64 level that a file's directory stands for, or 0 for a plain file.
func hwcapsLevel(file string) int {
	_, level, _ := strings.Cut(file, "/"+hwcapsDir+"/"+hwcapsPrefix)
	return version.Major(level)
}
