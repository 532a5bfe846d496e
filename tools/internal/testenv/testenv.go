// Package testenv finds the tools that tools/setup.sh installs.
//
// A test that needs a missing tool is skipped, except under CI, where it fails:
// a green run there must mean that everything ran.
package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// A Tool is something that tools/setup.sh installs, by the name that a script's
// "# needs:" line gives it.
type Tool string

// The tools.
const (
	Bazel6       Tool = "bazel6"
	Bazel7       Tool = "bazel7"
	Bazel8       Tool = "bazel8"
	Bazel9       Tool = "bazel9"
	Buildifier   Tool = "buildifier"
	Clang19      Tool = "clang19"
	Clang23      Tool = "clang23"
	Clang24      Tool = "clang24"
	Clangd       Tool = "clangd"
	ClangRuntime Tool = "clang-rt"
	Conda27      Tool = "conda-2.7"
	Conda63      Tool = "conda-6.3"
	CondaCore    Tool = "conda-core"
	CondaToolkit Tool = "conda-toolkit"
	CrossGCC     Tool = "cross-gcc"
	Gazelle      Tool = "gazelle"
	LibCXX       Tool = "libc++"
	LLVMCov      Tool = "llvm-cov"
	LLVMReadELF  Tool = "llvm-readelf"
	OpenMP       Tool = "openmp"
	ROCm         Tool = "rocm"
	RulesCC      Tool = "rules_cc"
	Skylib       Tool = "skylib"
)

// stamp is the file that tools/setup.sh writes once a directory is complete.
const stamp = ".installed"

type location struct {
	description string
	dir         string   // relative to [Dir], unless absolute
	required    []string // files in dir that show that the install is complete
}

var locations = map[Tool]location{
	Bazel6:     {"Bazel 6.5", "bazel-6.5.0", []string{stamp}},
	Bazel7:     {"Bazel 7.7", "bazel-7.7.1", []string{stamp}},
	Bazel8:     {"Bazel 8.7", "bazel-8.7.0", []string{stamp}},
	Bazel9:     {"Bazel 9.0", "bazel-9.0.0", []string{stamp}},
	Buildifier: {"buildifier", "lint", []string{stamp}},
	Clang19:    {"clang 19", "/usr/lib/llvm-19", []string{"bin/clang++", "bin/clang-offload-bundler", "bin/ld.lld"}},
	Clang23:    {"clang 23", "clang23", []string{stamp}},
	Clang24:    {"clang 24", "clang24", []string{stamp}},
	Clangd:     {"clangd and clang-tidy 19", "/usr/lib/llvm-19", []string{"bin/clangd", "bin/clang-tidy"}},
	ClangRuntime: {"the sanitizer and profile runtimes of clang 15 and 19", "/usr/lib", []string{
		"llvm-15/lib/clang/15.0.6/lib/linux/libclang_rt.asan-x86_64.a",
		"llvm-19/lib/clang/19/lib/linux/libclang_rt.asan-x86_64.a",
	}},
	Conda27:      {"conda-forge's HIP 2.7", "conda-2.7", []string{stamp}},
	Conda63:      {"conda-forge's HIP 6.3", "conda-6.3", []string{stamp}},
	CondaCore:    {"conda-forge's rocm-core", "conda-core", []string{stamp}},
	CondaToolkit: {"a whole toolkit around conda-forge's HIP 6", "conda-toolkit", []string{stamp}},
	CrossGCC:     {"gcc for AArch64", "/usr", []string{"bin/aarch64-linux-gnu-g++"}},
	Gazelle:      {"gazelle", "gazelle", []string{stamp}},
	LibCXX:       {"libc++ 15", "/usr/lib/llvm-15", []string{"include/c++/v1/string", "lib/libc++.so", "lib/libc++abi.so"}},
	LLVMCov:      {"LLVM 15's coverage tools", "/usr/lib/llvm-15", []string{"bin/llvm-cov", "bin/llvm-profdata"}},
	LLVMReadELF:  {"LLVM 15's llvm-readelf and llvm-cxxfilt", "/usr/lib/llvm-15", []string{"bin/llvm-readelf", "bin/llvm-cxxfilt"}},
	OpenMP:       {"LLVM 15's OpenMP", "/usr/lib/llvm-15", []string{"lib/clang/15.0.6/include/omp.h", "lib/libomp.so"}},
	ROCm: {"Debian 12's ROCm", "/usr", []string{
		"bin/hipcc",
		"bin/clang++-15",
		"include/hip/hip_version.h",
		"include/rocrand/rocrand.h",
		"lib/x86_64-linux-gnu/libamdhip64.so.5",
		"lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc",
	}},
	RulesCC: {"Debian's bazel-rules-cc", "/usr/share/bazel/rules/cc", []string{"cc/action_names.bzl"}},
	Skylib:  {"Debian's bazel-skylib", "/usr/share/bazel/tools/skylib", []string{"lib/paths.bzl"}},
}

// Dir returns the directory that tools/setup.sh installs into.
func Dir() string {
	if dir := os.Getenv("RULES_ROCM_TOOLS"); dir != "" {
		return dir
	}
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(cache, "rules_rocm")
}

// Bazel returns the tool for a major version of Bazel.
func Bazel(major int) Tool {
	return Tool(fmt.Sprintf("bazel%d", major))
}

// Find returns the directory that tool is installed in.
func Find(tool Tool) (string, error) {
	loc, known := locations[tool]
	if !known {
		panic("unknown tool " + tool)
	}
	dir := loc.dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Dir(), dir)
	}
	for _, file := range loc.required {
		if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
			return "", fmt.Errorf("needs %s, which tools/setup.sh installs: %w", loc.description, err)
		}
	}
	return dir, nil
}

// Need is Find for a test. If the tool is missing, Need skips the test, or fails
// it when the variable CI is set.
func Need(tb testing.TB, tool Tool) string {
	tb.Helper()
	dir, err := Find(tool)
	if err != nil && os.Getenv("CI") != "" {
		tb.Fatal(err)
	} else if err != nil {
		tb.Skip(err)
	}
	return dir
}
