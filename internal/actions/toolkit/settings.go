// Package toolkit holds what an action knows of the ROCm install, and the options that tie clang to it.
// An action never searches for an install: it reads Settings.
package toolkit

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/policy/known"
	"rules_rocm/internal/tables/envvar"
)

// SettingsName is the file beside the compiler driver that holds the settings.
const SettingsName = "settings.json"

// Settings is all that an action knows of the machine. It holds no GPU targets: those are on the
// command line, so that adding a target does not change the keys of the other targets' actions.
type Settings struct {
	// Release ties every compile to the install's version, so that an upgrade compiles again.
	Release string `json:"release"`
	// Repository is the toolkit's repository in the execution root, or "" outside Bazel.
	Repository string `json:"repository"`
	// Remote is set if the install is an executor's, whose headers the repository includes by absolute paths.
	Remote bool `json:"remote"`
	// Downloaded is set if the install's files lie in Repository.
	Downloaded bool `json:"downloaded"`
	// LibraryPath has the directories of the libraries that a downloaded clang needs and has no run path for.
	LibraryPath []string `json:"library_path,omitempty"`
	// ROCmIncludeNames are the entries of an include directory, such as hip, that must come from a downloaded toolkit and not from /usr/include.
	ROCmIncludeNames []string `json:"own_headers,omitempty"`

	Clang      string `json:"clang"`
	ClangMajor int    `json:"clang_major"` // 0 if unknown
	// ClangTriple is clang's default target, and ResourceDir its resource directory. Either is "" if unknown.
	ClangTriple string         `json:"clang_triple"`
	ResourceDir string         `json:"resource_dir"`
	Tools       compiler.Tools `json:"tools"`
	HIPPrefix   string         `json:"hip_prefix"`
	HIPVersion  string         `json:"hip_version"`
	// HIPInclude is "" where it is a directory that the compilers search anyway.
	HIPInclude string     `json:"hip_include"`
	HeaderView HeaderView `json:"header_view"`
	Bitcode    string     `json:"bitcode"`
	// CodeObject is the version that clang must be told to use, or 0.
	CodeObject int `json:"code_object"`
	// Runtime has the linker arguments for the HIP runtime: its library, then any flags.
	Runtime []string `json:"runtime"`

	Host        string `json:"host"`
	HostIsClang bool   `json:"host_is_clang"`
	// HostIncludes are the built-in include directories of the host compiler.
	HostIncludes []string `json:"host_includes"`
	Sysroot      string   `json:"sysroot"`
	// CXXLibrary makes clang take the host compiler's libstdc++. It is empty if clang does so by itself.
	CXXLibrary []string `json:"cxx_library,omitempty"`
	// Mangling makes clang mangle names as the host compiler does. It is empty if clang does so by itself.
	Mangling []string `json:"mangling,omitempty"`

	CompileAppend []string `json:"compile_append"`
	LinkAppend    []string `json:"link_append"`
	Verbose       bool     `json:"verbose"`

	// HowToAddSPIRV says which package has the SPIR-V translator.
	HowToAddSPIRV string `json:"add_spirv"`
	// NoTargetsError is why configuring found no target, for a device compile that is given none.
	NoTargetsError string `json:"no_targets"`
	// DeviceCompileError is why no device code can be compiled at all, or "".
	DeviceCompileError string `json:"no_device"`
}

// Getenv returns a variable of the action.
type Getenv func(envvar.Name) string

// ProcessEnv reads this process's environment.
func ProcessEnv(name envvar.Name) string { return os.Getenv(string(name)) }

// ReadSettings reads a settings file.
func ReadSettings(file string) (*Settings, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	s := new(Settings)
	if err := json.Unmarshal(data, s); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): have Bazel configure ROCm again", file, err)
	}
	return s, nil
}

// The releases of clang that brought the options which the rules add.
const (
	FirstCUID        = 13
	FirstNoUnused    = 14
	FirstNoHIPRT     = 15
	firstCompression = 18
)

// ClangIsAtLeast reports whether clang's major version is at least this one. An unknown version counts as new.
func (s *Settings) ClangIsAtLeast(major int) bool { return s.ClangMajor == 0 || s.ClangMajor >= major }

// Compresses reports whether clang can compress an offload bundle, and the runtime can unpack it. If not, bundles stay plain.
func (s *Settings) Compresses() bool { return s.ClangIsAtLeast(firstCompression) && s.RuntimeUnpacks() }

// RuntimeUnpacks reports whether the runtime can load a compressed bundle. An unknown version counts as new.
func (s *Settings) RuntimeUnpacks() bool {
	hip, _ := version.Parse(s.HIPVersion)
	return known.UnpacksBundles(hip)
}

// Owns reports whether a path in the execution root belongs to the toolkit's repository or to a group of its lock,
// in the source tree or in an output tree.
func (s *Settings) Owns(file string) bool {
	if parts := strings.SplitN(file, "/", 4); parts[0] == "bazel-out" && len(parts) == 4 {
		file = parts[3]
	}
	rest, found := strings.CutPrefix(file+"/", s.Repository)
	return s.Repository != "" && found && (strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "_lib_"))
}

// IsOwnInput reports whether every compile depends on a file of the repository: through a downloaded toolkit's files, or a local one's digest.
func (s *Settings) IsOwnInput(file string) bool {
	return s.Downloaded && strings.HasPrefix(file, s.Repository+"/") || strings.HasPrefix(file, s.HeaderView.Dir+"/")
}

// IsFromSystemROCm reports whether a header is that of a ROCm in the system's directories, where the
// compiler finds the headers that a downloaded toolkit lacks.
func (s *Settings) IsFromSystemROCm(header string) bool {
	for _, dir := range SystemIncludeDirs {
		if rest, ok := strings.CutPrefix(header, dir+"/"); ok {
			entry, _, _ := strings.Cut(rest, "/")
			return slices.Contains(s.ROCmIncludeNames, entry)
		}
	}
	return false
}

// SystemIncludeDirs are the directories that every compiler searches, and in which a distribution puts ROCm's headers.
var SystemIncludeDirs = []string{"/usr/local/include", "/usr/include"}

// HeaderView is the directory of links through which the repository offers a local install's headers.
// The HIP rules declare one digest in place of those files, so a sandbox lacks the directory.
type HeaderView struct {
	// Dir is its path in the execution root, or "" if the headers are inputs.
	Dir string `json:"dir"`
	// Links maps the names in it to the install's files and directories.
	Links map[string]string `json:"links"`
}

// Restore creates the links if they are missing.
func (v HeaderView) Restore() error {
	if _, err := os.Stat(v.Dir); v.Dir == "" || err == nil {
		return nil
	}
	root, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name, target := range v.Links {
		link := path.Join(v.Dir, name)
		if err := root.MkdirAll(path.Dir(link), 0o777); err != nil {
			return err
		}
		if err := root.Symlink(target, link); err != nil {
			return err
		}
	}
	return nil
}
