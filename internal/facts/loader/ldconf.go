package loader

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
)

// ConfiguredDirs returns the directories in ld.so.conf, from which ldconfig builds ld.so.cache.
func (l *Loader) ConfiguredDirs() []string {
	if l.confFiles == nil {
		l.readConf(confFile)
	}
	return l.confDirs
}

func (l *Loader) readConf(file string) {
	if slices.Contains(l.confFiles, l.h.Real(file)) {
		return
	}
	l.confFiles = append(l.confFiles, l.h.Real(file))
	text, _ := l.h.Text(file)
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "include" {
			for _, pattern := range fields[1:] {
				for _, p := range Glob(l.h, path.Dir(file), pattern) {
					l.readConf(p)
				}
			}
		} else if line = strings.TrimSpace(line); path.IsAbs(line) && !slices.Contains(l.confDirs, path.Clean(line)) {
			l.confDirs = append(l.confDirs, path.Clean(line))
		}
	}
}

// Glob expands a pattern in the last part of a path, in the order of glob(3).
func Glob(h *host.Host, base, pattern string) []string {
	if !path.IsAbs(pattern) {
		pattern = path.Join(base, pattern)
	}
	var paths []string
	for _, name := range h.List(path.Dir(pattern), "") {
		if matches, _ := path.Match(path.Base(pattern), name); matches { // a malformed pattern matches nothing
			paths = append(paths, path.Join(path.Dir(pattern), name))
		}
	}
	slices.Sort(paths)
	return paths
}
