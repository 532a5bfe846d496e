package repository

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/format/words"
	"rules_rocm/rocm_config/internal/policy/placement"
)

// linkInputs returns the shared libraries among some files of //rocm, and the linkopts that lead GNU ld to them.
// It would otherwise take the machine's for what a library needs, or fail.
func (b *builder) linkInputs(files []string) (libraries, linkopts []string) {
	var dirs []string
	for _, file := range files {
		if strings.Contains(path.Base(file), ".so") {
			libraries, dirs = append(libraries, file), union(dirs, []string{b.place.ExecPath(path.Dir(file))})
		}
	}
	return libraries, asLinkopts(searchFlags("-rpath-link", dirs)...)
}

// bySoname prefers the path that changes with the soname, so that an upgrade links again.
func (b *builder) bySoname(l install.Library) string {
	if p := path.Join(path.Dir(l.Path), l.Soname); l.Soname != "" && b.h.Same(p, l.Path) {
		return p
	}
	return l.Path
}

// libraryDirs returns the directories of the install's libraries that the loader must be told of.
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

func searchFlags(option string, dirs []string) []string {
	var flags []string
	for _, dir := range dirs {
		flags = append(flags, linkerOption(option, dir)...)
	}
	return flags
}

func (b *builder) runfilesLibraries() string { return path.Join(b.runfilesRoot(), "lib") }

func (b *builder) rpaths() placement.Rpaths {
	return b.place.Rpaths(b.libraryDirs(), b.runfilesLibraries())
}

// rpathFlags make a pinned toolkit's a DT_RPATH. A DT_RUNPATH serves only what the program itself
// needs, and the machine's libraries would be loaded for the rest.
func (b *builder) rpathFlags(dirs []string) []string {
	if b.place.Pinned() && len(dirs) > 0 {
		return append(searchFlags("-rpath", dirs), "-Wl,--disable-new-dtags")
	}
	return searchFlags("-rpath", dirs)
}

// linkerOption returns the compiler's arguments that hand the linker an option and a path.
func linkerOption(option, p string) []string {
	if strings.Contains(p, ",") {
		return []string{"-Xlinker", option + "=" + p}
	}
	return []string{"-Wl," + option + "," + p}
}

// asLinkopts keeps arguments whole in an attribute that Bazel expands and splits as a shell would.
func asLinkopts(args ...string) []string {
	escaped := make([]string, len(args))
	for i, arg := range args {
		escaped[i] = strings.ReplaceAll(words.Quote(arg), "$", "$$")
	}
	return escaped
}

// asFeatureFlags keeps arguments whole in a toolchain's feature, where % starts a variable.
func asFeatureFlags(args ...string) []string {
	escaped := make([]string, len(args))
	for i, arg := range args {
		escaped[i] = strings.ReplaceAll(arg, "%", "%%")
	}
	return escaped
}
