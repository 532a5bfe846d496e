package doctor

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/envvar"
)

// installDirs returns every directory in which the install keeps shared libraries.
func (e *checker) installDirs() []string { return e.lenientInstall().RuntimeDirs() }

// rocmDirs returns the library directories of the install, and then those of every other ROCm here.
func (e *checker) rocmDirs() []string {
	if e.cachedROCmDirs == nil {
		e.cachedROCmDirs = []string{}
		if e.Config.Install != nil {
			e.cachedROCmDirs = append(e.cachedROCmDirs, e.installDirs()...)
		}
		for c := range install.Candidates(e.h) {
			for _, dir := range install.Open(e.h, c.Root).RuntimeDirs() {
				e.cachedROCmDirs = appendNew(e.cachedROCmDirs, dir)
			}
		}
	}
	return e.cachedROCmDirs
}

// findInAnyROCm returns the path of a library in any ROCm on this machine, or "".
func (e *checker) findInAnyROCm(name string) string {
	if strings.Contains(name, "/") {
		return ""
	}
	return e.loader.First(loader.In(e.rocmDirs(), name), "")
}

func prependToLibraryPath(dir string) string {
	const name = string(envvar.LibraryPath)
	return "export " + name + "=" + words.Quote(dir) + "${" + name + ":+:$" + name + "}"
}

// fixMissingLibrary says how to make the loader find a library.
func (e *checker) fixMissingLibrary(f loader.Failure) string {
	if f.Name == f.By.Interpreter {
		return "it was linked for a system that has that loader: use a build for this one"
	} else if strings.Contains(f.Name, "/") {
		return "put the library at that path, or link again against one that has a soname"
	}
	if p := e.loader.First(loader.In(e.loader.ConfiguredDirs(), f.Name), f.By.Machine); p != "" {
		return "sudo ldconfig, since " + p + " is not in the loader's cache"
	}
	for o := f.By.NeededBy; o != nil; o = o.NeededBy {
		if p := e.loader.First(e.loader.InRunPath(o, f.Name), f.By.Machine); p != "" {
			if hasDTRunPath(f.By) { // The loader would ignore a DT_RPATH too.
				return prependToLibraryPath(path.Dir(p))
			}
			return prependToLibraryPath(path.Dir(p)) + "; or link " + o.Path + " with -Wl,--disable-new-dtags, since a DT_RUNPATH applies only to direct dependencies"
		}
	}
	if p := e.findInAnyROCm(f.Name); p != "" {
		return prependToLibraryPath(path.Dir(p)) + "; or name that directory in a file of /etc/ld.so.conf.d, and run sudo ldconfig"
	}
	component, in := install.Owner(f.Name), e.Config.Install
	if component == nil {
		return install.HowToAddLibrary(e.h, in, f.Name)
	} else if in == nil {
		return "install a ROCm that has " + f.Name
	}
	if ofInstall := e.lenientInstall().Library(component); ofInstall.Soname != "" {
		return "it was built for another ROCm than " + in.Root() + ", which has " + ofInstall.Soname + ": build it again, or install the release that has " + f.Name
	}
	return e.Config.HowToAdd(component.Name)
}

// fixOldLibrary says how to make the loader pick a library that has the required symbol versions.
func (e *checker) fixOldLibrary(f loader.Failure) string {
	hasVersions := func(p string) bool {
		lib, err := e.h.Library(p)
		return err == nil && lib.Machine == f.Found.Machine && lib.Defines != nil && loader.Lacking(f.By.Library, f.Name, lib) == nil
	}
	dir := path.Dir(f.Found.Path)
	byRPath, byRunPath := e.foundThroughRunPath(f)
	updateOrPreload := func(better string) string {
		return "update " + f.Found.Path + ", to which a run path leads; or run with LD_PRELOAD=" + words.Quote(better)
	}
	if better := e.loader.BySystem(f.Name); better != "" && hasVersions(better) {
		if slices.Contains(e.h.Dirs(envvar.LibraryPath), dir) && !byRPath && !byRunPath {
			return "take " + dir + " out of " + string(envvar.LibraryPath) + ", so that " + better + " is loaded"
		}
		return updateOrPreload(better)
	}
	if !strings.HasPrefix(f.Versions[0], "GLIBC_") { // glibc works only with its own loader.
		candidates := loader.In(e.rocmDirs(), f.Name)
		if i := slices.IndexFunc(candidates, hasVersions); i >= 0 && byRPath { // A DT_RPATH is searched before LD_LIBRARY_PATH.
			return updateOrPreload(candidates[i])
		} else if i >= 0 {
			return prependToLibraryPath(e.rocmDirs()[i])
		}
	}
	if install.Owner(f.Name) != nil {
		return "it was built for a newer ROCm: build it again, or install that release"
	}
	return "it was built for a newer system: use a build for this distribution and release, or update " + f.Name
}

// hasDTRunPath reports whether an object has a DT_RUNPATH. The loader then searches no DT_RPATH for its dependencies.
func hasDTRunPath(o *loader.Object) bool { return len(o.RunPath) > 0 && !o.RPath }

// foundThroughRunPath reports whether a DT_RPATH or a DT_RUNPATH leads to the library that the loader took.
func (e *checker) foundThroughRunPath(f loader.Failure) (byRPath, byRunPath bool) {
	leadsThere := func(o *loader.Object) bool {
		return slices.ContainsFunc(e.loader.InRunPath(o, f.Name), func(p string) bool { return e.h.Same(p, f.Found.Path) })
	}
	dependent := cmp.Or(f.Found.NeededBy, f.By)
	if hasDTRunPath(dependent) {
		return false, leadsThere(dependent)
	}
	for o := dependent; o != nil; o = o.NeededBy {
		if o.RPath && leadsThere(o) {
			return true, false
		}
	}
	return false, false
}
