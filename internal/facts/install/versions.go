package install

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/cdefine"
	"rules_rocm/internal/format/version"
)

// Found is a version and the file that gave it. The zero value means that none was found.
type Found struct {
	version.Version
	From string
	// Err is set if the file should hold the version, but it cannot be parsed.
	Err error
}

// Exists reports whether a file that should hold the version was found, even if it could not be parsed.
func (f Found) Exists() bool { return f.From != "" }

// includeDirs yields the directories that may hold a component's headers. The layout of ROCm 5.2 and later is
// first.
func (in *Install) includeDirs(c *Component) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, folder := range slices.Compact([]string{"", c.Folder}) {
			for _, prefix := range in.Prefixes {
				if dir := path.Join(prefix, folder, "include"); in.h.IsDir(dir) && !yield(dir) {
					return
				}
			}
		}
	}
}

// Version reads a component's version from its header.
func (in *Install) Version(c *Component) Found {
	var fallback Found
	for dir := range in.includeDirs(c) {
		for _, header := range c.Headers {
			p := path.Join(dir, header)
			text, ok := in.h.Text(p)
			if !ok {
				continue
			}
			live, kept := cdefine.Parse(text)
			if found := fromMacros(c, live, p); found.Exists() {
				return found
			}
			if !fallback.Exists() {
				fallback = fromMacros(c, kept, p)
			}
		}
	}
	return fallback
}

func fromMacros(c *Component, macros cdefine.Macros, file string) Found {
	var parts [3]int
	var missing, broken error
	anyDefined := false
	for i, names := range c.Macros {
		value, defined, err := macros.Int(names...)
		parts[i], anyDefined = value, anyDefined || defined
		if names == nil || i == 2 && c.Encoding == version.Short { // a build number that nothing depends on
			continue
		}
		if broken = cmp.Or(broken, err); !defined && missing == nil {
			missing = fmt.Errorf("%s is not defined", names[0])
		}
	}
	if !anyDefined {
		return Found{}
	}
	found := Found{version.Version{Major: parts[0], Minor: parts[1], Patch: parts[2]}, file, cmp.Or(broken, missing)}
	if c.Macros[1] == nil {
		found.Version = version.FromWide(parts[0])
	}
	return found
}

// HIPVersion reads HIP's version from its header or its version file. If the header exists but gives no
// version, the result is an error, so that a search does not skip this install for another.
func (in *Install) HIPVersion() Found {
	if found := in.Version(Named(HIP)); found.Exists() {
		return found
	}
	for _, prefix := range in.Prefixes {
		for _, name := range []string{"share/hip/version", "bin/.hipVersion", "hip/bin/.hipVersion"} {
			if text, ok := in.h.Text(path.Join(prefix, name)); ok {
				if found := ParseHIPVersion(text, path.Join(prefix, name)); found.Exists() {
					return found
				}
			}
		}
	}
	for _, dir := range in.existingDirs("include") {
		if header := path.Join(dir, Named(HIP).Headers[0]); in.h.IsFile(header) {
			return cmp.Or(in.RuntimeVersion(), Found{From: header, Err: errors.New("HIP_VERSION_MAJOR is not defined")})
		}
	}
	return Found{}
}

// ParseHIPVersion reads the KEY=value lines of HIP's version file.
func ParseHIPVersion(text, file string) Found {
	var major, minor, patch string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, "=")
		switch value = strings.Trim(value, " \t\n\"'"); strings.TrimSpace(key) {
		case "HIP_VERSION_MAJOR":
			major = value
		case "HIP_VERSION_MINOR":
			minor = value
		case "HIP_VERSION_PATCH":
			patch = value
		}
	}
	if major == "" && minor == "" {
		return Found{}
	}
	if major == "" || minor == "" || strings.Trim(major+minor, "0123456789") != "" {
		return Found{From: file, Err: errors.New("HIP_VERSION_MAJOR and HIP_VERSION_MINOR are not both whole numbers")}
	}
	v, err := version.Parse(major + "." + minor)
	v.Patch = version.Major(patch) // a hash may follow the number
	return Found{v, file, err}
}

// RuntimeVersion reads HIP's version from the file name of its library. It is the last resort for an install
// without headers.
func (in *Install) RuntimeVersion() Found {
	lib := in.Library(Named(HIP))
	if !lib.Exists() {
		return Found{}
	}
	_, numbers, _ := strings.Cut(path.Base(in.h.Real(lib.Path)), ".so.")
	v, err := version.Parse(numbers)
	if err != nil {
		return Found{}
	}
	return Found{Version: v, From: lib.Path}
}
