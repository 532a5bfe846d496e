package repository

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
)

// validForBazel reports whether a path survives JSON and Starlark: it is UTF-8 and has no control character.
func validForBazel(p string) bool {
	return utf8.ValidString(p) && !strings.ContainsFunc(p, unicode.IsControl)
}

// validInLabel reports whether a file name can be a target's name.
func validInLabel(name string) bool { return validForBazel(name) && !strings.ContainsAny(name, `:\`) }

// CheckPaths reports a path of a local install or compiler that Bazel or an rpath cannot hold.
func CheckPaths(h *host.Host, c *config.Config) finding.List {
	return (&builder{Config: c, h: h}).checkPaths()
}

// checkPaths is CheckPaths for any placement. It reports only the first bad path.
func (b *builder) checkPaths() finding.List {
	var list finding.List
	paths := append([]string{b.Clang.Path, b.Bitcode.Dir}, b.Install.Prefixes...)
	if b.HostCompiler != nil {
		paths = append(paths, b.HostCompiler.Path, b.HostCompiler.Sysroot, b.HostCompiler.Binutils)
	}
	for _, p := range paths {
		for _, spelling := range []string{b.place.ActionPath(p), b.place.ActionPath(b.h.Real(p))} {
			why := ""
			switch {
			case !validForBazel(spelling):
				why = "Bazel cannot carry a path that has a control character or is not UTF-8"
			case strings.Contains(spelling, ":"):
				why = "a colon ends a directory in an rpath"
			}
			if why != "" && len(list) == 0 && p != "" {
				list.Error(finding.BadPath, fmt.Sprintf("cannot build with %q: %s", spelling, why), "move it, or mount it, at a path without that")
			}
		}
	}
	return list
}
