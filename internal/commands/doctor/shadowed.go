package doctor

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/tables/finding"
)

// librariesOfInstall returns the install's libraries, each under its soname.
func (e *checker) librariesOfInstall() []install.Library {
	var all []install.Library
	for _, c := range e.Config.Components {
		if c.Library.Soname != "" {
			all = append(all, e.bySoname(c.Library))
		}
	}
	for _, name := range []string{openCLDispatcher, openCLDriver} {
		if p := e.openCLOfInstall(name); p != "" {
			all = append(all, install.Library{Path: p, Soname: name})
		}
	}
	return all
}

// shadowedLibraries reports the install's libraries in whose place the loader would pick another file.
func shadowedLibraries(e *checker) {
	var reported, byVariable, byLoader, culprits []string
	for _, root := range systemPrefixes() {
		_, files := e.systemFiles(root)
		reported = append(reported, files...)
	}
	for _, ofInstall := range e.librariesOfInstall() {
		if p := e.loader.ByVariable(ofInstall.Soname); p != "" {
			if !e.isHarmless(p, ofInstall) {
				byVariable, culprits = append(byVariable, p+", in place of "+ofInstall.Path), appendNew(culprits, path.Dir(p))
			}
		} else if p := e.loader.BySystem(ofInstall.Soname); p != "" && !e.isHarmless(p, ofInstall) {
			if !slices.ContainsFunc(reported, func(known string) bool { return e.h.Same(known, p) }) {
				byLoader = append(byLoader, p+", in place of "+ofInstall.Path)
			}
		}
	}
	if byVariable != nil {
		e.Findings.Warn(finding.ShadowedLibrary, "LD_LIBRARY_PATH makes programs load libraries that are not the install's",
			"take "+strings.Join(culprits, " and ")+" out of LD_LIBRARY_PATH", truncate(byVariable)...)
	}
	if byLoader != nil {
		e.Findings.Warn(finding.ShadowedLibrary, "a program without a run path loads libraries that are not the install's",
			"remove them, or their directory from /etc/ld.so.conf.d; then sudo ldconfig", truncate(byLoader)...)
	}
}

// isHarmless reports whether loading p in place of the install's library does no harm. The distribution's OpenCL ICD
// loader is harmless, since it loads ROCm's driver just as well.
func (e *checker) isHarmless(p string, ofInstall install.Library) bool {
	return e.h.Same(p, ofInstall.Path) || e.h.Same(path.Dir(p), path.Dir(ofInstall.Path)) || e.isInInstall(p) ||
		ofInstall.Soname == openCLDispatcher && e.Config.Install.SearchedAnyway(path.Dir(p))
}

// bySoname returns the library with the path that the loader opens, which ends in the soname, if that file exists.
func (e *checker) bySoname(lib install.Library) install.Library {
	if p := path.Join(path.Dir(lib.Path), lib.Soname); e.h.IsFile(p) {
		lib.Path = p
	}
	return lib
}
