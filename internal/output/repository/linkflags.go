package repository

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/policy/placement"
)

// linkInputs returns the shared libraries among some files of //rocm, and the -rpath-link options for their
// directories. Without those, GNU ld looks for a library's dependencies on the system, and finds the wrong ones or
// none.
func (b *builder) linkInputs(files []string) (libraries, linkopts []string) {
	var dirs []string
	for _, file := range files {
		if strings.Contains(path.Base(file), ".so") {
			libraries, dirs = append(libraries, file), union(dirs, []string{b.place.ExecPath(path.Dir(file))})
		}
	}
	return libraries, escapeForAttribute(linkerOptionForEach("-rpath-link", dirs)...)
}

// linkPath returns the path by which to link a library. It prefers the one with the soname, so that an upgrade changes
// the command line and Bazel links again.
func (b *builder) linkPath(l install.Library) string {
	if p := path.Join(path.Dir(l.Path), l.Soname); l.Soname != "" && b.h.Same(p, l.Path) {
		return p
	}
	return l.Path
}

// libraryDirs returns the install's library directories that the loader does not search by default.
func (b *builder) libraryDirs() []string {
	var dirs []string
	for _, c := range b.components {
		dir := path.Dir(c.Library.Path)
		if c.Library.Soname != "" && !b.place.IsInput(dir) && !slices.Contains(dirs, dir) && !b.Install.SearchedAnyway(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func linkerOptionForEach(option string, dirs []string) []string {
	var flags []string
	for _, dir := range dirs {
		flags = append(flags, linkerOption(option, dir)...)
	}
	return flags
}

func (b *builder) runfilesLibDir() string { return path.Join(b.runfilesRoot(), "lib") }

func (b *builder) rpaths() placement.Rpaths {
	return b.place.Rpaths(b.libraryDirs(), b.runfilesLibDir())
}

// rpathFlags returns the linker flags for some rpaths. A downloaded toolkit gets a DT_RPATH, because a DT_RUNPATH applies
// only to a program's direct dependencies, and the system's libraries would be loaded for the rest. A library that has
// a DT_RUNPATH ignores both, and finds its dependencies through $ORIGIN.
func (b *builder) rpathFlags(dirs []string) []string {
	if b.place.Downloaded() && len(dirs) > 0 {
		return append(linkerOptionForEach("-rpath", dirs), "-Wl,--disable-new-dtags")
	}
	return linkerOptionForEach("-rpath", dirs)
}

// linkerOption returns the compiler arguments that pass the linker an option and a path. -Wl would split a path at its
// commas.
func linkerOption(option, p string) []string {
	if strings.Contains(p, ",") {
		return []string{"-Xlinker", option + "=" + p}
	}
	return []string{"-Wl," + option + "," + p}
}

// escapeForAttribute escapes arguments for linkopts or defines, which Bazel subjects to Make variable expansion and
// shell tokenization.
func escapeForAttribute(args ...string) []string {
	escaped := make([]string, len(args))
	for i, arg := range args {
		escaped[i] = strings.ReplaceAll(words.Quote(arg), "$", "$$")
	}
	return escaped
}

// escapeForFeature escapes arguments for a flag_group of a C++ toolchain, where % starts a variable.
func escapeForFeature(args ...string) []string {
	escaped := make([]string, len(args))
	for i, arg := range args {
		escaped[i] = strings.ReplaceAll(arg, "%", "%%")
	}
	return escaped
}
