package install

import (
	"path"
	"slices"
	"strings"
)

// Library is a component's library. The zero value means that there is none.
type Library struct {
	Path string
	// Soname is the name that programs load it by; "" for a static library.
	Soname string
}

// Exists reports whether the library was found.
func (l Library) Exists() bool { return l.Path != "" }

// SoVersion is what follows ".so." in the soname.
func (l Library) SoVersion() string {
	_, suffix, _ := strings.Cut(l.Soname, ".so.")
	return suffix
}

// Library finds a component's library by its unversioned libNAME.so, or else by the newest libNAME.so.N.
func (in *Install) Library(c *Component) Library {
	dirs := in.LibDirs()
	if c.Folder != "" {
		dirs = append(dirs, in.existingDirs(c.Folder+"/lib")...)
	}
	for _, name := range c.Libraries {
		for _, dir := range dirs {
			if strings.HasSuffix(name, ".a") {
				if p := path.Join(dir, name); in.h.IsFile(p) {
					return Library{Path: p}
				}
			} else if p := in.sharedObject(dir, name+".so"); p != "" {
				return Library{p, in.soname(p)}
			}
		}
	}
	return Library{}
}

func (in *Install) sharedObject(dir, name string) string {
	if p := path.Join(dir, name); in.h.IsFile(p) {
		return p
	}
	for _, p := range in.h.Newest(dir, name+".") {
		if in.h.IsFile(p) {
			return p
		}
	}
	return ""
}

// soname reads a library's soname. If the file records none, the result is libNAME.so.N. N comes from the
// name of the real file, or else of a versioned file beside it.
func (in *Install) soname(p string) string {
	if lib, err := in.h.Library(p); err == nil && lib.Soname != "" {
		return path.Base(lib.Soname)
	}
	stem, _, _ := strings.Cut(path.Base(p), ".so")
	for _, file := range append([]string{in.h.Real(p)}, in.h.Newest(path.Dir(p), stem+".so.")...) {
		if _, numbers, ok := strings.Cut(path.Base(file), ".so."); ok {
			major, _, _ := strings.Cut(numbers, ".")
			return stem + ".so." + major
		}
	}
	return path.Base(p)
}

// Owner returns the component that a library's file name belongs to, or nil.
func Owner(file string) *Component { return libraryOwner(Components(), file) }

func libraryOwner(rows []*Component, file string) *Component {
	stem, _, _ := strings.Cut(file, ".so")
	for _, c := range rows {
		if slices.Contains(c.Libraries, stem) {
			return c
		}
	}
	return nil
}

// Data returns the directories of a component's kernels and databases.
func (in *Install) Data(c *Component) []Runtime {
	var data []Runtime
	if lib := in.Library(c); c.LibData != "" && lib.Exists() {
		// Up to ROCm 5.1 the kernels were in "library", beside the real file in its own folder.
		for _, dir := range []string{path.Dir(lib.Path) + "/" + c.LibData, path.Dir(in.h.Real(lib.Path)) + "/library"} {
			if data == nil && in.h.IsDir(dir) {
				data = append(data, Runtime{Name: "lib/" + path.Base(dir), Path: dir, Dir: true})
			}
		}
	}
	if c.ShareData != "" {
		if dirs := in.existingDirs("share/"+c.ShareData, path.Join(c.Folder, "share", c.ShareData)); len(dirs) > 0 {
			data = append(data, Runtime{Name: "share/" + c.ShareData, Path: dirs[0], Dir: true})
		}
	}
	return data
}
