// Package loader works out which libraries glibc's dynamic loader would load, following ld.so(8) and
// elf/dl-load.c. It runs no program and reads only through package host, so it gives the same result on a
// snapshot.
package loader

import (
	"errors"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/tables/envvar"
)

// maxObjects bounds the work for one image. Real programs load a few hundred libraries.
const maxObjects = 2048

// Loader is the dynamic loader of one machine.
type Loader struct {
	h                   *host.Host
	confFiles, confDirs []string
}

// New returns the loader of a machine. Like the real loader, it treats an unreadable path as absent.
func New(h *host.Host) *Loader { return &Loader{h: h.Lenient()} }

// Object is a program or library that is loaded.
type Object struct {
	Path string
	binfmt.Library
	// NeededBy is the object whose DT_NEEDED first named this one. It is nil for the first object of an
	// image.
	NeededBy *Object
	// NotELF is set for a file that is no library at all, such as an empty one.
	NotELF bool
	// origin is what $ORIGIN stands for in its run path.
	origin string
}

// Failure is one reason for which loading fails.
type Failure struct {
	// Name is the library's name in the DT_NEEDED of the object that needs it.
	Name string
	By   *Object
	// Found is the file that the loader chose, or nil if it found none. Versions are the required symbol
	// versions that this file does not define. They are nil if the file is not ELF.
	Found    *Object
	Versions []string
}

// Image is a program or library together with all of its transitive dependencies.
type Image struct {
	// Objects are in the order of loading.
	Objects  []*Object
	Failures []Failure

	loader      *Loader
	libraryPath []string
	fallback    []string
	// byName maps sonames and DT_NEEDED names to objects. A name that was not found maps to nil.
	byName map[string]*Object
}

// Load loads the file at p. The fallback directories are searched last. They stand for a program
// that has already loaded the libraries in them.
func (l *Loader) Load(p string, fallback ...string) *Image {
	lib, _ := l.h.Library(p) // a script or a static program needs nothing
	m := l.newImage(p, lib, fallback)
	m.loadDependencies()
	return m
}

// Start loads the file at p, whose dynamic section is lib, as the user's shell would start it. The
// working directory is known, and the libraries of LD_PRELOAD and /etc/ld.so.preload come first.
func (l *Loader) Start(p string, lib binfmt.Library) *Image {
	m := l.newImage(p, lib, nil)
	program := m.Objects[0]
	m.libraryPath = l.expandAll(l.libraryPath(), program.origin)
	for _, name := range slices.Concat(l.Preloads(), l.systemPreloads()) {
		// The loader only warns of a preload that it cannot find or that is not ELF.
		if file := m.Find(program, name); file != "" {
			if _, err := l.h.Library(file); !errors.Is(err, binfmt.ErrNotELF) {
				m.loadNeeded(program, name)
			}
		}
	}
	m.loadDependencies()
	return m
}

// Preloads returns the entries of LD_PRELOAD.
func (l *Loader) Preloads() []string {
	return strings.FieldsFunc(l.h.Getenv(envvar.Preload), func(r rune) bool { return r == ':' || r == ' ' })
}

// systemPreloads returns the entries of /etc/ld.so.preload.
func (l *Loader) systemPreloads() []string {
	var names []string
	text, _ := l.h.Text(preloadFile)
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		names = append(names, strings.Fields(strings.ReplaceAll(line, ":", " "))...)
	}
	return names
}

// newImage returns an image that holds only the file at p and its interpreter.
func (l *Loader) newImage(p string, lib binfmt.Library, fallback []string) *Image {
	root := &Object{Path: p, Library: lib, origin: path.Dir(p)}
	if lib.Interpreter != "" { // $ORIGIN follows symlinks for a program, but not for a library
		root.origin = path.Dir(l.h.Real(p))
	}
	m := &Image{loader: l, libraryPath: l.libraryPathDirs(root.origin), fallback: fallback, byName: map[string]*Object{}}
	m.add(root)
	if lib.Interpreter != "" {
		m.loadNeeded(root, lib.Interpreter)
		// A loader other than the system's, as Nix has, also searches its own directory.
		m.fallback = append([]string{path.Dir(l.h.Real(lib.Interpreter))}, fallback...)
	}
	return m
}

// loadDependencies follows DT_NEEDED breadth first, and then checks the symbol versions.
func (m *Image) loadDependencies() {
	for i := 0; i < len(m.Objects) && i < maxObjects; i++ { // the list grows meanwhile
		for _, name := range m.Objects[i].Needed {
			m.loadNeeded(m.Objects[i], name)
		}
	}
	for _, o := range m.Objects {
		m.checkVersions(o)
	}
}

func (m *Image) add(o *Object) {
	m.Objects = append(m.Objects, o)
	if _, taken := m.byName[o.Soname]; !taken && o.Soname != "" {
		m.byName[o.Soname] = o
	}
}

// Object returns what was loaded for a name, or nil.
func (m *Image) Object(name string) *Object { return m.byName[name] }

func (m *Image) loadNeeded(by *Object, name string) {
	if _, searched := m.byName[name]; searched {
		return
	}
	p := m.Find(by, name)
	if p == "" {
		if m.byName[name] = nil; !strings.HasPrefix(name, "ld-linux") { // the loader itself is always there
			m.Failures = append(m.Failures, Failure{Name: name, By: by})
		}
		return
	}
	if i := slices.IndexFunc(m.Objects, func(o *Object) bool { return m.loader.h.Same(o.Path, p) }); i >= 0 {
		m.byName[name] = m.Objects[i]
		return
	}
	lib, err := m.loader.h.Library(p) // a damaged file is taken to need nothing
	found := &Object{Path: p, Library: lib, NeededBy: by, NotELF: errors.Is(err, binfmt.ErrNotELF), origin: path.Dir(p)}
	if m.byName[name] = found; found.NotELF {
		m.Failures = append(m.Failures, Failure{Name: name, By: by, Found: found})
	}
	m.add(found)
}

// Find returns the file that the loader chooses when an object names a library in DT_NEEDED or dlopen, or "".
func (m *Image) Find(by *Object, name string) string {
	l, machine := m.loader, m.Objects[0].Machine
	if strings.Contains(name, "/") {
		return l.First(l.expandAll([]string{name}, by.origin), machine)
	}
	var dirs []string
	if by.RPath || len(by.RunPath) == 0 {
		for o := by; o != nil; o = o.NeededBy {
			if o.RPath {
				dirs = append(dirs, l.runPathDirs(o)...)
			}
		}
	}
	if dirs = append(dirs, m.libraryPath...); !by.RPath {
		dirs = append(dirs, l.runPathDirs(by)...)
	}
	if p := l.First(l.candidates(dirs, name), machine); p != "" {
		return p
	}
	return l.First(append(l.systemCandidates(name, machine), In(m.fallback, name)...), machine)
}

func (m *Image) checkVersions(o *Object) {
	for _, name := range o.Needed {
		if found := m.byName[name]; found != nil {
			if missing := Lacking(o.Library, name, found.Library); missing != nil {
				m.Failures = append(m.Failures, Failure{name, o, found, missing})
			}
		}
	}
}

// Lacking returns the symbol versions that object requires of the library called name, and that file does not
// define. Like the loader, it accepts a file that defines no versions at all.
func Lacking(object binfmt.Library, name string, file binfmt.Library) []string {
	var missing []string
	for _, v := range object.Requires {
		if v.Library == name && file.Defines != nil && !slices.Contains(file.Defines, v.Name) {
			missing = append(missing, v.Name)
		}
	}
	return missing
}
