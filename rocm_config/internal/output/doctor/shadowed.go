package doctor

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/tables/finding"
)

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
	for _, own := range e.ownLibraries() {
		if p := e.loader.ByVariable(own.Soname); p != "" {
			if !e.isHarmless(p, own) {
				byVariable, culprits = append(byVariable, p+", in place of "+own.Path), appendNew(culprits, path.Dir(p))
			}
		} else if p := e.loader.BySystem(own.Soname); p != "" && !e.isHarmless(p, own) {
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
