package inspect

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/lockfile"
)

// isRead reports whether the contents of a file may be needed. Other files are not unpacked.
func isRead(file string) bool {
	return slices.ContainsFunc(install.Components(), func(c *install.Component) bool {
		return slices.ContainsFunc(c.Headers, func(header string) bool { return strings.HasSuffix(file, "include/"+header) }) ||
			slices.ContainsFunc(c.Includes, func(entry string) bool { return strings.Contains(file, "include/"+entry+"/") }) ||
			slices.ContainsFunc(c.Libraries, func(stem string) bool { return strings.HasPrefix(path.Base(file), stem) })
	})
}

// A library is one component in the unpacked packages.
type library struct {
	version, soname string
	needs           lockfile.Needs
	// lacks names a missing file without which the component cannot be used, or is "".
	lacks string
}

func (in *Inspector) read(component string) (library, error) {
	h, err := host.Open(in.tree.Name())
	if err != nil {
		return library{}, err
	}
	for root := range install.Unpacked(h, "/") {
		if in.Root == "" && install.Open(h, root).HIPVersion().Exists() {
			in.Root = cmp.Or(strings.TrimPrefix(h.Real(root), "/"), ".")
		}
	}
	if in.Root == "" {
		return library{lacks: "include/hip/hip_version.h under usr or opt/rocm*"}, nil
	}
	installed, c := install.Open(h, path.Join("/", in.Root)), install.Named(component)
	found, file := installed.Version(c), installed.Library(c)
	l := library{soname: file.Soname, needs: lockfile.Needs{Headers: includedComponents(h, installed, c)}}
	if file.Exists() {
		l.needs.KernelPacks = kernelPacks(filepath.Join(in.tree.Name(), h.Real(file.Path)), c)
	}
	switch {
	case found.Err != nil:
		return l, fmt.Errorf("cannot read the version of %s from %s: %w", c.Title, found.From, found.Err)
	case c.Headers != nil && installed.IncludeDir(c) == "":
		l.lacks = path.Join(in.Root, "include", c.Headers[0])
	case c.Libraries != nil && !file.Exists():
		l.lacks = c.Libraries[0] + " in " + path.Join(in.Root, "lib")
	case found.Exists():
		l.version = found.String()
	}
	return l, nil
}
