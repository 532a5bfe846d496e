package loader

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"rules_rocm/internal/tables/envvar"
)

const (
	cacheFile   = "/etc/ld.so.cache"
	confFile    = "/etc/ld.so.conf"
	preloadFile = "/etc/ld.so.preload"
)

// Triplets returns Debian's multiarch triplets, with that of this CPU first.
func Triplets() []string {
	if runtime.GOARCH == "arm64" {
		return []string{"aarch64-linux-gnu", "x86_64-linux-gnu", "powerpc64le-linux-gnu"}
	}
	return []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu"}
}

// CPU returns the name of this CPU in a target triple, such as "x86_64".
func CPU() string {
	cpu, _, _ := strings.Cut(Triplets()[0], "-")
	return cpu
}

// defaultDirs returns the directories that are built into the loader. Debian's loader has no lib64
// among them, and it is recognised by the multiarch directory of its libc.
func (l *Loader) defaultDirs() []string {
	multiarch := []string{"/lib/" + Triplets()[0], "/usr/lib/" + Triplets()[0]}
	if slices.ContainsFunc(In(multiarch, "libc.so.6"), l.h.IsFile) {
		return append(multiarch, "/lib", "/usr/lib")
	}
	return append(multiarch, "/lib64", "/usr/lib64", "/lib", "/usr/lib")
}

var dynamicStringToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$(?:(?:ORIGIN|LIB|PLATFORM)\b|\{(?:ORIGIN|LIB|PLATFORM)\})`)
})

// ExpandTokens replaces $ORIGIN, $LIB and $PLATFORM in an entry of a run path. Distributions differ on
// $LIB, so there is one result for each of its values. The results are not cleaned, because a ".."
// after a symlink leads to the parent of the link's target.
func ExpandTokens(entry, origin string) []string {
	var dirs []string
	for _, lib := range []string{"lib/" + Triplets()[0], "lib64", "lib"} {
		values := map[string]string{"ORIGIN": origin, "LIB": lib, "PLATFORM": CPU()}
		dirs = append(dirs, dynamicStringToken().ReplaceAllStringFunc(entry, func(token string) string { return values[strings.Trim(token, "${}")] }))
	}
	return slices.Compact(dirs)
}

func (l *Loader) expandAll(entries []string, origin string) []string {
	var dirs []string
	for _, entry := range entries {
		for _, dir := range ExpandTokens(entry, origin) {
			dirs = append(dirs, l.h.Abs(dir))
		}
	}
	return dirs
}

// runPathDirs returns the directories of an object's DT_RUNPATH or DT_RPATH. An empty entry is the
// working directory, but a run path that is altogether empty names no directory.
func (l *Loader) runPathDirs(o *Object) []string {
	if slices.Equal(o.RunPath, []string{""}) {
		return nil
	}
	return l.expandAll(o.RunPath, o.origin)
}

// libraryPath returns the entries of LD_LIBRARY_PATH. An empty entry is the working directory.
func (l *Loader) libraryPath() []string {
	if list := l.h.Getenv(envvar.LibraryPath); list != "" {
		return strings.Split(strings.ReplaceAll(list, ";", ":"), ":")
	}
	return nil
}

// libraryPathDirs returns the directories of LD_LIBRARY_PATH for a program whose working directory
// is not known. It therefore leaves out empty entries.
func (l *Loader) libraryPathDirs(origin string) []string {
	return l.expandAll(slices.DeleteFunc(l.libraryPath(), func(entry string) bool { return entry == "" }), origin)
}

// systemCandidates returns the files that the loader tries after the run paths and LD_LIBRARY_PATH.
// A machine without ld.so.cache is treated as if ldconfig had just run.
func (l *Loader) systemCandidates(name, machine string) []string {
	entries, hasCache := l.h.LoaderCacheEntries(cacheFile, name)
	if !hasCache {
		return l.candidates(slices.Concat(l.ConfiguredDirs(), l.defaultDirs()), name)
	}
	// The loader tries only the best entry. If that file is gone, it goes on to the default directories.
	entries = slices.DeleteFunc(l.byHWCaps(entries), func(p string) bool { return !l.isForMachine(p, machine) })
	return slices.Concat(entries[:min(len(entries), 1)], l.candidates(l.defaultDirs(), name))
}

// In returns the path of name in each of dirs.
func In(dirs []string, name string) []string {
	files := make([]string, len(dirs))
	for i, dir := range dirs {
		files[i] = path.Join(dir, name)
	}
	return files
}

// InRunPath returns the files that the loader tries for name in an object's run path.
func (l *Loader) InRunPath(o *Object, name string) []string {
	return l.candidates(l.runPathDirs(o), name)
}

// First returns the first of files that the loader would accept for a program of that machine, or "".
// The machine is spelled as in binfmt.Library. If it is "", any 64-bit library is accepted.
func (l *Loader) First(files []string, machine string) string {
	for _, p := range files {
		if !l.h.IsDir(path.Dir(p)) || !l.h.IsFile(p) {
			continue
		}
		if _, err := l.h.Library(p); !errors.Is(err, fs.ErrPermission) && l.isForMachine(p, machine) {
			return p
		}
	}
	return ""
}

// isForMachine reports whether a library has the CPU and word size of machine. A file whose ELF
// header cannot be read is judged by the name of its directory.
func (l *Loader) isForMachine(p, machine string) bool {
	lib, _ := l.h.Library(p)
	if lib.Machine == "" {
		return !slices.Contains([]string{"lib32", "libx32", "i386-linux-gnu", "x86"}, path.Base(path.Dir(p)))
	}
	return lib.Machine == machine || machine == "" && strings.HasSuffix(lib.Machine, "/64")
}

// ByVariable returns the file that LD_LIBRARY_PATH provides for name, or "".
func (l *Loader) ByVariable(name string) string {
	return l.First(l.candidates(l.libraryPathDirs("/"), name), "")
}

// BySystem returns the file that ld.so.cache or the default directories provide for name, or "".
func (l *Loader) BySystem(name string) string { return l.First(l.systemCandidates(name, ""), "") }
