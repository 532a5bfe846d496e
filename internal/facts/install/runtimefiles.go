package install

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/gfx"
)

// Runtime is a file or directory that a program needs when it runs.
type Runtime struct {
	// Name is its path in the layout of /opt/rocm, such as "lib/libamdhip64.so.6" or "share/miopen".
	Name string
	Path string
	Dir  bool
	// Processor is the only processor that needs it, or "".
	Processor string
}

// bundled matches the system libraries that TheRock ships for its own libraries, and their data.
var bundled = []string{"lib/rocm_sysdeps/lib/*.so*", "lib/rocm_sysdeps/share/*"}

// terminfo is left out of the bundled data. It has thousands of files, and no ROCm library reads them.
const terminfo = "lib/rocm_sysdeps/share/terminfo"

// Runtime returns a component's library, its transitive dependencies within the install, and the kernels,
// databases and other files that any of them opens.
func (in *Install) Runtime(c *Component) []Runtime {
	w := runtimeClosure{in: in, added: map[string]bool{terminfo: true}}
	w.addComponent(c)
	slices.SortFunc(w.files, func(a, b Runtime) int { return version.CompareNames(a.Name, b.Name) })
	return w.files
}

type runtimeClosure struct {
	in      *Install
	files   []Runtime
	added   map[string]bool
	visited []*Component
}

func (w *runtimeClosure) add(file Runtime) bool {
	if w.added[file.Name] {
		return false
	}
	w.added[file.Name], w.files = true, append(w.files, file)
	return true
}

func (w *runtimeClosure) addComponent(c *Component) {
	lib := w.in.Library(c)
	if slices.Contains(w.visited, c) || c.Libraries != nil && !lib.Exists() {
		return
	}
	w.visited = append(w.visited, c)
	var patterns []string
	for _, pack := range c.KernelPacks {
		patterns = append(patterns, ".kpack/"+pack+"_lib_*.kpack")
	}
	patterns = append(patterns, c.Opens...)
	if lib.Soname != "" {
		w.addLibrary("lib/"+lib.Soname, lib.Path)
		patterns = slices.Concat(patterns, bundled)
	}
	for _, data := range w.in.Data(c) {
		w.add(data)
	}
	for _, pattern := range patterns {
		for _, file := range w.in.Matches(c, pattern) {
			if !file.Dir && file.Processor == "" && strings.Contains(path.Base(file.Name), ".so") {
				w.addLibrary(file.Name, file.Path)
			} else {
				w.add(file)
			}
		}
	}
	for _, name := range c.Dlopens {
		w.addComponent(w.in.Component(name))
	}
}

// addLibrary adds a library and its DT_NEEDED entries, unless it has been added before.
func (w *runtimeClosure) addLibrary(name, p string) {
	if !w.add(Runtime{Name: name, Path: p}) {
		return
	}
	lib, _ := w.in.h.Library(p) // what is not ELF needs nothing
	for _, needed := range lib.Needed {
		if c := libraryOwner(w.in.Rows(), needed); c != nil && w.in.Library(c).Soname == needed {
			w.addComponent(c)
			continue
		}
		if file := w.findNeeded(Runtime{Name: name, Path: p}, lib, needed); file.Path != "" {
			w.addLibrary(file.Name, file.Path)
		}
	}
}

// findNeeded returns the install's file for one DT_NEEDED entry of a library. Its Path is "" if the install has
// none.
func (w *runtimeClosure) findNeeded(by Runtime, lib binfmt.Library, needed string) Runtime {
	private := !w.in.Shared(w.in.prefixOf(by.Path))
	for _, dir := range append([]string{"$ORIGIN"}, lib.RunPath...) {
		next := path.Join(loader.ExpandTokens(dir, path.Dir(by.Name))[0], needed)
		places := []string{path.Join(loader.ExpandTokens(dir, path.Dir(by.Path))[0], needed)}
		if w.in.Lock != nil { // a lock's groups are unpacked apart, but were packaged as one tree
			places = append(places, loader.In(w.in.Prefixes, next)...)
		}
		if private && strings.Contains(dir, "ORIGIN") && strings.HasPrefix(next, "lib/") {
			if at := loader.New(w.in.h).First(places, lib.Machine); at != "" {
				return Runtime{Name: next, Path: at}
			}
		}
	}
	// The program's DT_RPATH does not apply to a library that has a DT_RUNPATH, so the file must go beside
	// that library.
	dir := "lib"
	if len(lib.RunPath) > 0 && !lib.RPath {
		dir = path.Dir(by.Name)
	}
	return Runtime{Name: path.Join(dir, needed), Path: w.in.packagedLibrary(needed, lib.Machine)}
}

// Matches returns the install's files that match one pattern of the files that a component opens at run time.
//
// A library looks for such files relative to its real path. In TheRock's wheels that is in another package
// than the symlink to the library. The real directory is therefore tried before the install's own.
func (in *Install) Matches(c *Component, pattern string) []Runtime {
	dir, base := path.Split(pattern)
	var libDirs, roots []string
	if lib := in.Library(c); lib.Exists() {
		libDirs = []string{path.Dir(lib.Path)}
		if resolved := path.Dir(in.h.Real(lib.Path)); !in.h.Same(resolved, libDirs[0]) {
			libDirs, roots = []string{resolved, libDirs[0]}, []string{path.Dir(resolved)}
		}
	}
	parents, subdir := slices.Concat(roots, in.Prefixes), dir
	if rest, inLib := strings.CutPrefix(dir, "lib/"); inLib {
		parents, subdir = slices.Concat(libDirs, in.LibDirs()), rest
	}
	var found []Runtime
	for _, parent := range parents {
		names := []string{base}
		if prefix, _, wild := strings.Cut(base, "*"); wild {
			names = in.h.List(path.Join(parent, subdir), prefix)
		}
		for _, name := range names {
			file := Runtime{Name: dir + name, Path: path.Join(parent, subdir, name)}
			if !matches(base, name) || slices.ContainsFunc(found, func(r Runtime) bool { return r.Name == file.Name }) || !in.h.Exists(file.Path) {
				continue
			}
			if file.Dir = in.h.IsDir(file.Path); !file.Dir && name != base {
				file.Processor = ProcessorIn(name)
			}
			found = append(found, file)
		}
	}
	return found
}

// matches reports whether a name fits a pattern in which only "*" is special.
func matches(pattern, name string) bool {
	ok, _ := path.Match(strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`).Replace(pattern), name) // escaped, it cannot be malformed
	return ok
}

var processorWord = regexp.MustCompile(`gfx[0-9a-zA-Z]+`)

// ProcessorIn returns the processor that a file is named after, or "". A family, such as gfx94X, does not count. MIOpen
// appends the number of compute units to a processor of gfx9, as in gfx90a68. bzl/private/toolkit/runfiles.bzl has the same function.
func ProcessorIn(name string) string {
	word := processorWord.FindString(name)
	if strings.HasPrefix(word, "gfx9") && len(word) >= len("gfx90a68") {
		word = word[:len("gfx90a")]
	}
	if _, known := gfx.Lookup(word); !known {
		return ""
	}
	return word
}
