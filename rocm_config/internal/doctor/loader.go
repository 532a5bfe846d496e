package doctor

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/envvar"
	"rules_rocm/rocm_config/internal/finding"
	"rules_rocm/rocm_config/internal/install"
)

// loaderDirs returns where the loader looks after LD_LIBRARY_PATH and a program's own run path.
func (e *exam) loaderDirs() []string {
	var dirs, read []string
	var include func(file string)
	include = func(file string) {
		if slices.Contains(read, e.h.Real(file)) {
			return
		}
		read = append(read, e.h.Real(file))
		text, _ := e.h.Text(file)
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "include" {
				for _, pattern := range fields[1:] {
					for _, p := range e.glob(path.Dir(file), pattern) {
						include(p)
					}
				}
			} else if line = strings.TrimSpace(line); path.IsAbs(line) {
				dirs = appendNew(dirs, path.Clean(line))
			}
		}
	}
	include("/etc/ld.so.conf")
	return append(dirs, "/usr/lib/"+install.Triplets()[0], "/usr/lib64", "/usr/lib")
}

// glob expands a pattern in the last part of a path, in the order of glob(3).
func (e *exam) glob(base, pattern string) []string {
	if !path.IsAbs(pattern) {
		pattern = path.Join(base, pattern)
	}
	var paths []string
	for _, name := range e.h.List(path.Dir(pattern), "") {
		if matches, _ := path.Match(path.Base(pattern), name); matches { // a malformed pattern matches nothing
			paths = append(paths, path.Join(path.Dir(pattern), name))
		}
	}
	slices.Sort(paths)
	return paths
}

// firstIn returns the first file of that name in dirs, or "". It passes over those for 32-bit code.
func (e *exam) firstIn(dirs []string, name string) string {
	for _, dir := range dirs {
		if p := path.Join(dir, name); !slices.Contains([]string{"lib32", "i386-linux-gnu", "x86"}, path.Base(dir)) && e.h.IsFile(p) {
			return p
		}
	}
	return ""
}

// ownLibraries returns the install's libraries, under the names that programs ask for.
func (e *exam) ownLibraries() []install.Library {
	var all []install.Library
	for _, c := range e.Config.Components {
		if c.Library.Soname != "" {
			all = append(all, e.bySoname(c.Library))
		}
	}
	for _, name := range []string{openCLDispatcher, openCLDriver} {
		if p := e.ownOpenCL(name); p != "" {
			all = append(all, install.Library{Path: p, Soname: name})
		}
	}
	return all
}

// shadowedLibraries finds the install's libraries for which the loader would take another file.
func shadowedLibraries(e *exam) {
	var told, byVariable, byLoader, culprits []string
	for _, root := range systemPrefixes() {
		_, files := e.systemFiles(root)
		told = append(told, files...)
	}
	variableDirs, loaderDirs := e.h.Dirs(envvar.LibraryPath), e.loaderDirs()
	for _, own := range e.ownLibraries() {
		if p := e.firstIn(variableDirs, own.Soname); p != "" {
			if !e.isHarmless(p, own) {
				byVariable, culprits = append(byVariable, p+", in place of "+own.Path), appendNew(culprits, path.Dir(p))
			}
		} else if p := e.firstIn(loaderDirs, own.Soname); p != "" && !e.isHarmless(p, own) {
			if !slices.ContainsFunc(told, func(known string) bool { return e.h.Same(known, p) }) {
				byLoader = append(byLoader, p+", in place of "+own.Path)
			}
		}
	}
	if byVariable != nil {
		e.Findings.Warn(finding.ShadowedLibrary, "LD_LIBRARY_PATH makes programs load libraries that are not the install's",
			"take "+strings.Join(culprits, " and ")+" out of LD_LIBRARY_PATH", brief(byVariable)...)
	}
	if byLoader != nil {
		e.Findings.Warn(finding.ShadowedLibrary, "a program without a run path loads libraries that are not the install's",
			"remove them, or their directory from /etc/ld.so.conf.d; then sudo ldconfig", brief(byLoader)...)
	}
}

// isHarmless reports whether p is as good as the install's library. The distribution's dispatcher
// is: it serves ROCm's driver as well as ROCm's own does.
func (e *exam) isHarmless(p string, own install.Library) bool {
	return e.h.Same(p, own.Path) || e.h.Same(path.Dir(p), path.Dir(own.Path)) || e.isInside(p) ||
		own.Soname == openCLDispatcher && e.Config.Install.SearchedAnyway(path.Dir(p))
}

// bySoname spells a library's path with the name that the loader looks for, if that file is there.
func (e *exam) bySoname(lib install.Library) install.Library {
	if p := path.Join(path.Dir(lib.Path), lib.Soname); e.h.IsFile(p) {
		lib.Path = p
	}
	return lib
}
