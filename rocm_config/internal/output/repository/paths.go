package repository

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// carriable reports whether Bazel can be told of a path.
func carriable(p string) bool {
	return utf8.ValidString(p) && !strings.ContainsFunc(p, unicode.IsControl)
}

// labelable reports whether a name can be a target's.
func labelable(name string) bool { return carriable(name) && !strings.ContainsAny(name, `:\`) }

// RefusePaths names the paths of a local install that cannot survive a build.
func RefusePaths(h *host.Host, c *config.Config) finding.List {
	return (&builder{Config: c, h: h}).refusePaths()
}

// refusePaths names the paths that cannot survive a build.
func (b *builder) refusePaths() finding.List {
	var list finding.List
	paths := append([]string{b.Clang.Path, b.Bitcode.Dir}, b.Install.Prefixes...)
	if b.Host != nil {
		paths = append(paths, b.Host.Path, b.Host.Sysroot, b.Host.Binutils)
	}
	for _, p := range paths {
		for _, spelling := range []string{b.place.ActionPath(p), b.place.ActionPath(b.h.Real(p))} {
			why := ""
			switch {
			case !carriable(spelling):
				why = "Bazel cannot carry a control character, or a name that is not UTF-8"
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
