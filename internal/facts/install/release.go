package install

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/version"
)

// releaseHeader describes rocm_version.h as a component, so that the same code reads its version.
var releaseHeader = Component{
	Headers: []string{"rocm-core/rocm_version.h", "rocm_version.h", "rocm/rocm_version.h"},
	Macros:  [3][]string{{"ROCM_VERSION_MAJOR"}, {"ROCM_VERSION_MINOR"}, {"ROCM_VERSION_PATCH"}},
}

// Releases returns the ROCm release according to rocm_version.h and according to .info/version. If neither
// gives one, it returns the first that a less reliable source gives.
func (in *Install) Releases() []Found {
	// A root may be a directory of symlinks into the real root, and only the real one has .info.
	roots := slices.Clone(in.Prefixes)
	for _, dir := range in.existingDirs("include") {
		if above := path.Dir(in.h.Real(dir)); !in.h.Same(above, path.Dir(dir)) {
			roots = append(roots, above)
		}
	}
	fromFile := func(name string, extract func(string) (string, error)) Found {
		for _, root := range roots {
			file := path.Join(root, name)
			text, _ := in.h.Text(file) // the host records an unreadable file
			if value, err := extract(text); err != nil {
				return Found{From: file, Err: err}
			} else if value != "" {
				v, err := version.Parse(value)
				if v.Major == 2 {
					v.Patch = 0 // in ROCm 2 the third number counted builds
				}
				return Found{v, file, err}
			}
		}
		return Found{}
	}
	found := slices.DeleteFunc([]Found{in.Version(&releaseHeader), fromFile(".info/version", firstLine)}, func(f Found) bool { return !f.Exists() })
	for _, source := range []func() Found{
		func() Found { return fromFile(".info/version-dev", firstLine) },
		func() Found { return fromFile(".info/version-libs", firstLine) },
		func() Found { return fromFile(".info/version-utils", firstLine) },
		func() Found { return fromFile("share/therock/therock_manifest.json", manifestVersion) },
		in.releaseInLibraryName,
	} {
		if len(found) == 0 {
			if f := source(); f.Exists() {
				found = append(found, f)
			}
		}
	}
	return found
}

// firstLine returns the first line that is neither blank nor a comment.
func firstLine(text string) (string, error) {
	for line := range strings.Lines(text) {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) != "" {
			return line, nil
		}
	}
	return "", nil
}

func manifestVersion(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	var manifest struct {
		Version string `json:"rocm_package_version"`
	}
	err := json.Unmarshal([]byte(text), &manifest)
	return manifest.Version, err
}

// releaseInLibraryName reads 7.2.4 from librocm-core.so.1.0.70204.
func (in *Install) releaseInLibraryName() Found {
	for _, dir := range in.LibDirs() {
		if p := path.Join(dir, "librocm-core.so.1"); in.h.IsFile(p) {
			resolved := in.h.Real(p)
			if n := version.Major(strings.TrimPrefix(path.Ext(resolved), ".")); n >= 40500 {
				return Found{Version: version.Version{Major: n / 10000, Minor: n / 100 % 100, Patch: n % 100}, From: resolved}
			}
		}
	}
	return Found{}
}
