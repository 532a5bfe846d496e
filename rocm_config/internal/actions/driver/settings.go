// Package driver is the compiler of the generated toolchains.
//
// A Bazel C++ toolchain has one compiler, and a ROCm build needs two: clang for sources marked
// "-x rocm", and the host compiler for the rest. Plan turns arguments into one command for the
// right one, and Run replaces the process with it.
//
// The HIP rules call the same program with --hip-step=NAME, once for each of their actions. steps.go
// lists those steps. The driver never searches for a ROCm install: it reads Settings.
package driver

import (
	"encoding/json"
	"fmt"
	"os"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/format/codeobject"
)

// Name is what TensorFlow's toolchains call their compiler.
const Name = "crosstool_wrapper_driver_is_not_gcc"

// SettingsName is the file beside the driver that holds its settings.
const SettingsName = "settings.json"

// Settings is all that the driver knows of the machine. It holds no GPU targets: those are on the
// command line, so that adding a target does not change the keys of the other targets' actions.
type Settings struct {
	// Release ties every action to the install's version, so that an upgrade compiles again.
	Release string `json:"release"`
	// Remote is set if the install is an executor's, whose headers the repository includes by absolute paths.
	Remote bool `json:"remote"`
	// Toolkit is the directory of a pinned toolkit in the execution root, or "".
	Toolkit string `json:"toolkit"`
	// LibraryPath has the directories of the libraries that a pinned clang needs and has no run path for.
	LibraryPath []string `json:"library_path,omitempty"`
	// ROCmIncludeNames are the entries of an include directory, such as hip, that must come from a pinned toolkit and not from /usr/include.
	ROCmIncludeNames []string `json:"own_headers,omitempty"`

	Clang      string `json:"clang"`
	ClangMajor int    `json:"clang_major"` // 0 if unknown
	// ClangTriple is clang's default target, and ResourceDir its resource directory. Either is "" if unknown.
	ClangTriple string         `json:"clang_triple"`
	ResourceDir string         `json:"resource_dir"`
	Steps       compiler.Steps `json:"steps"`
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

	CompileAppend []string `json:"compile_append"`
	LinkAppend    []string `json:"link_append"`
	Verbose       bool     `json:"verbose"`

	// NoTargetsError is why configuring found no target, for a device compile that is given none.
	NoTargetsError string `json:"no_targets"`
	// DeviceCompileError is why no device code can be compiled at all, or "".
	DeviceCompileError string `json:"no_device"`

	// jobs caches the output of clang -###, by its arguments.
	jobs map[string][][]string
	// bundleLayouts caches how clang-offload-bundler lays out a bundle, by its -targets.
	bundleLayouts map[string]codeobject.BundleLayout
}

// ReadSettings reads a settings file.
func ReadSettings(file string) (Settings, error) {
	var s Settings
	data, err := os.ReadFile(file)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("%s is damaged (%w): have Bazel configure ROCm again", file, err)
	}
	return s, nil
}

// clangIsAtLeast reports whether clang's major version is at least this one. An unknown version counts as new.
func (s *Settings) clangIsAtLeast(major int) bool { return s.ClangMajor == 0 || s.ClangMajor >= major }

// The releases of clang that brought what the driver uses.
const (
	firstCUID        = 13
	firstNoHIPRT     = 15
	firstCompression = 18
)
