// Package loader works out what glibc's dynamic loader would load, as ld.so(8) describes it. It
// runs nothing, and reads only through host, so its answers replay from a snapshot.
package loader

import (
	"errors"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/format/binfmt"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// maxObjects is where the walk stops. Real programs load some hundreds of libraries.
const maxObjects = 2048

// Loader is the dynamic loader of one machine.
type Loader struct {
	h                   *host.Host
	confFiles, confDirs []string
}

// New returns the loader of a machine. What cannot be read there counts as absent, as it does for the real one.
func New(h *host.Host) *Loader { return &Loader{h: h.Lenient()} }

// Object is a program or library that is loaded.
type Object struct {
	Path string
	binfmt.Library
	// NeededBy is the object that first asked for it, or nil for the first of all.
	NeededBy *Object
	// NotELF is set for a file that is no library at all, such as an empty one.
	NotELF bool
	// origin is what $ORIGIN stands for in its run path.
	origin string
}

// Failure is one reason for which loading fails.
type Failure struct {
	// Name is the library, as By asks for it.
	Name string
	By   *Object
	// Found is the file that was taken for it, and Versions are the symbol versions which that lacks.
	// Found is nil if there is no file, and Versions is nil if that is NotELF.
	Found    *Object
	Versions []string
}

// Image is a program or library together with all that it needs.
type Image struct {
	// Objects are in the order of loading.
	Objects  []*Object
	Failures []Failure

	l        *Loader
	variable []string
	fallback []string
	// byName has nil for a name that was not found.
	byName map[string]*Object
}

// Load loads the file at p. The fallback directories are searched when all else has failed; they
// stand for a program that has loaded those libraries already.
func (l *Loader) Load(p string, fallback ...string) *Image {
	lib, _ := l.h.Library(p) // a script or a static program needs nothing
	return l.load(p, lib, nil, fallback)
}

// Start loads a file that the caller has read as the user's shell would start it: from the working
// directory, and after the libraries of LD_PRELOAD.
func (l *Loader) Start(p string, lib binfmt.Library) *Image {
	return l.load(p, lib, func(m *Image) {
		first := m.Objects[0]
		if list := l.h.Getenv(envvar.LibraryPath); list != "" { // an empty entry is the working directory
			m.variable = l.expandAll(strings.Split(strings.ReplaceAll(list, ";", ":"), ":"), first.origin)
		}
		for _, name := range l.Preloads() {
			if m.Find(first, name) != "" { // the loader only complains of the others
				m.need(first, name)
			}
		}
	}, nil)
}

// Preloads returns the entries of LD_PRELOAD.
func (l *Loader) Preloads() []string {
	return strings.FieldsFunc(l.h.Getenv(envvar.Preload), func(r rune) bool { return r == ':' || r == ' ' })
}

// load calls prepare, if there is one, before it looks for the file's own needs.
func (l *Loader) load(p string, lib binfmt.Library, prepare func(*Image), fallback []string) *Image {
	first := &Object{Path: p, Library: lib, origin: path.Dir(p)}
	if lib.Interpreter != "" { // the kernel resolves the links of a program, and nobody those of a library
		first.origin = path.Dir(l.h.Real(p))
	}
	m := &Image{l: l, variable: l.variableDirs(first.origin), fallback: fallback, byName: map[string]*Object{}}
	m.add(first)
	if lib.Interpreter != "" {
		m.need(first, lib.Interpreter)
		// A loader other than the system's, as Nix has, also searches its own directory.
		m.fallback = append([]string{path.Dir(l.h.Real(lib.Interpreter))}, fallback...)
	}
	if prepare != nil {
		prepare(m)
	}
	for i := 0; i < len(m.Objects) && i < maxObjects; i++ { // the list grows meanwhile
		for _, name := range m.Objects[i].Needed {
			m.need(m.Objects[i], name)
		}
	}
	for _, o := range m.Objects {
		m.checkVersions(o)
	}
	return m
}

func (m *Image) add(o *Object) {
	m.Objects = append(m.Objects, o)
	if _, taken := m.byName[o.Soname]; !taken && o.Soname != "" {
		m.byName[o.Soname] = o
	}
}

// Object returns what was loaded for a name, or nil.
func (m *Image) Object(name string) *Object { return m.byName[name] }

func (m *Image) need(by *Object, name string) {
	if _, asked := m.byName[name]; asked {
		return
	}
	p := m.Find(by, name)
	if p == "" {
		if m.byName[name] = nil; !strings.HasPrefix(name, "ld-linux") { // the loader itself is always there
			m.Failures = append(m.Failures, Failure{Name: name, By: by})
		}
		return
	}
	if i := slices.IndexFunc(m.Objects, func(o *Object) bool { return m.l.h.Same(o.Path, p) }); i >= 0 {
		m.byName[name] = m.Objects[i]
		return
	}
	lib, err := m.l.h.Library(p) // what cannot be read is taken to need nothing
	found := &Object{Path: p, Library: lib, NeededBy: by, NotELF: errors.Is(err, binfmt.ErrNotELF), origin: path.Dir(p)}
	if m.byName[name] = found; found.NotELF {
		m.Failures = append(m.Failures, Failure{Name: name, By: by, Found: found})
	}
	m.add(found)
}

// Find returns the file that an object gets for a name, by DT_NEEDED or by dlopen, or "".
func (m *Image) Find(by *Object, name string) string {
	l, machine := m.l, m.Objects[0].Machine
	if strings.Contains(name, "/") {
		return l.First(l.expandAll([]string{name}, by.origin), machine)
	}
	var dirs []string
	if by.RPath || len(by.RunPath) == 0 {
		for o := by; o != nil; o = o.NeededBy {
			if o.RPath {
				dirs = append(dirs, l.expandAll(o.RunPath, o.origin)...)
			}
		}
	}
	if dirs = append(dirs, m.variable...); !by.RPath {
		dirs = append(dirs, l.expandAll(by.RunPath, by.origin)...)
	}
	if p := l.First(In(dirs, name), machine); p != "" {
		return p
	}
	return l.First(append(l.systemFiles(name), In(m.fallback, name)...), machine)
}

func (m *Image) checkVersions(o *Object) {
	for _, name := range o.Needed {
		if found := m.byName[name]; found != nil {
			if lacking := Lacking(o.Library, name, found.Library); lacking != nil {
				m.Failures = append(m.Failures, Failure{name, o, found, lacking})
			}
		}
	}
}

// Lacking returns the symbol versions that an object requires of the library of that name, and that
// a file does not define. A file without any versions is accepted, as the loader accepts it.
func Lacking(object binfmt.Library, name string, file binfmt.Library) []string {
	var lacking []string
	for _, v := range object.Requires {
		if v.Library == name && file.Defines != nil && !slices.Contains(file.Defines, v.Name) {
			lacking = append(lacking, v.Name)
		}
	}
	return lacking
}
