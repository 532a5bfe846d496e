package loader

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

const (
	cacheFile = "/etc/ld.so.cache"
	confFile  = "/etc/ld.so.conf"
)

// Triplets are Debian's names for library directories, this CPU's first.
func Triplets() []string {
	if runtime.GOARCH == "arm64" {
		return []string{"aarch64-linux-gnu", "x86_64-linux-gnu", "powerpc64le-linux-gnu"}
	}
	return []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu"}
}

// defaultDirs are those that any distribution's loader has built in.
func defaultDirs() []string {
	triplet := Triplets()[0]
	return []string{"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"}
}

// Expand returns the directories that an entry of a run path may stand for. It does not clean them,
// since a ".." after a link leaves the link's target.
func Expand(entry, origin string) []string {
	substitute := func(text, name, value string) string {
		return strings.NewReplacer("${"+name+"}", value, "$"+name, value).Replace(text)
	}
	cpu, _, _ := strings.Cut(Triplets()[0], "-")
	var dirs []string
	for _, lib := range []string{"lib/" + Triplets()[0], "lib64", "lib"} { // $LIB is one of these, by distribution
		if dir := substitute(substitute(substitute(entry, "LIB", lib), "PLATFORM", cpu), "ORIGIN", origin); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (l *Loader) expandAll(entries []string, origin string) []string {
	var dirs []string
	for _, entry := range entries {
		for _, dir := range Expand(entry, origin) {
			dirs = append(dirs, l.h.Abs(dir))
		}
	}
	return dirs
}

// variableDirs returns the directories of LD_LIBRARY_PATH. An empty entry is the working directory,
// which is not known for a program that has yet to be started, and is left out.
func (l *Loader) variableDirs(origin string) []string {
	return l.expandAll(strings.FieldsFunc(l.h.Getenv(envvar.LibraryPath), func(r rune) bool { return r == ':' || r == ';' }), origin)
}

// systemFiles returns the files that the loader tries for a name once run paths and the variable have failed.
// A machine without a cache is taken to have one that is up to date.
func (l *Loader) systemFiles(name string) []string {
	files, cached := l.h.Cached(cacheFile, name)
	if !cached {
		files = In(l.ConfiguredDirs(), name)
	}
	return slices.Concat(files, In(defaultDirs(), name))
}

// In returns the path of a name in each of some directories.
func In(dirs []string, name string) []string {
	files := make([]string, len(dirs))
	for i, dir := range dirs {
		files[i] = path.Join(dir, name)
	}
	return files
}

// InRunPath returns the path of a name in each directory of an object's run path.
func (l *Loader) InRunPath(o *Object, name string) []string {
	return In(l.expandAll(o.RunPath, o.origin), name)
}

// First returns the first of some files that the loader would take for a program of that machine, or "".
// With "" for the machine, any 64-bit library is taken.
func (l *Loader) First(files []string, machine string) string {
	for _, p := range files {
		if !l.h.IsDir(path.Dir(p)) || !l.h.IsFile(p) {
			continue
		}
		switch lib, _ := l.h.Library(p); { // a file that cannot be read is judged by its directory
		case lib.Machine == "":
			if !slices.Contains([]string{"lib32", "i386-linux-gnu", "x86"}, path.Base(path.Dir(p))) {
				return p
			}
		case lib.Machine == machine, machine == "" && strings.HasSuffix(lib.Machine, "/64"):
			return p
		}
	}
	return ""
}

// ByVariable returns the file that LD_LIBRARY_PATH gives for a name, or "".
func (l *Loader) ByVariable(name string) string { return l.First(In(l.variableDirs("/"), name), "") }

// BySystem returns the file that a program without a run path or LD_LIBRARY_PATH gets for a name, or "".
func (l *Loader) BySystem(name string) string { return l.First(l.systemFiles(name), "") }

// ConfiguredDirs returns the directories in ld.so.conf, from which ldconfig makes the cache.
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
