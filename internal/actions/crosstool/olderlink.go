package crosstool

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/tables/clangopt"
)

// An older clang links relocatable device code less completely than today's. This file makes up the differences.
const (
	// Before this clang, the object that embeds the device code asks for an executable stack (llvm/llvm-project#71711).
	firstWithStackNote = 18
	// Before this one, the device link sees an archive only through -lNAME, and takes only the members that device code refers to.
	firstWithArchives = 16
	// This one brought -Xoffload-linker.
	firstWithLinkerFlags = 15
)

func linksDeviceCode(options clangopt.List) bool {
	return links(options) && (options.Contains("--hip-link") || options.Enabled("-fgpu-rdc", "-fno-gpu-rdc"))
}

func olderLinkFlags(s *toolkit.Settings, options clangopt.List) (flags []string) {
	if linksDeviceCode(options) && !s.ClangIsAtLeast(firstWithStackNote) {
		flags = append(flags, "-Wl,-z,noexecstack")
	}
	if linksDeviceCode(options) && s.ClangIsAtLeast(firstWithLinkerFlags) && !s.ClangIsAtLeast(firstWithArchives) {
		flags = append(flags, "-Xoffload-linker", "--whole-archive")
	}
	return flags
}

// unseenArchives returns, by their places among the options, the archives with relocatable device code that clang would not see.
func unseenArchives(s *toolkit.Settings, options clangopt.List) map[int]string {
	archives := map[int]string{}
	if !linksDeviceCode(options) || s.ClangIsAtLeast(firstWithArchives) {
		return archives
	}
	for i, option := range options {
		var candidates []string
		if name, isFileName := strings.CutPrefix(strings.Join(option.Words, ""), "-l:"); isFileName {
			for _, dir := range options.Values("-L") {
				candidates = append(candidates, path.Join(dir, name))
			}
		} else if option.IsOperand() {
			candidates = []string{option.Value}
		}
		if k := slices.IndexFunc(candidates, isRelocatableArchive); k >= 0 {
			archives[i] = candidates[k]
		}
	}
	return archives
}

func isRelocatableArchive(name string) bool {
	if ext := path.Ext(name); ext != ".a" && ext != ".lo" {
		return false
	}
	units, _ := toolkit.ScanFile(name) // the linker reports a file that is missing or damaged
	return slices.ContainsFunc(units, codeobject.Unit.IsRelocatable)
}

// linkWithArchives runs a link in which each archive is named by -l, through a link in a temporary directory.
func linkWithArchives(s *toolkit.Settings, options clangopt.List, archives map[int]string, getenv toolkit.Getenv) error {
	dir, err := os.MkdirTemp("", "rocm_config")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for i, archive := range archives {
		name := fmt.Sprint("rdc_archive_", i)
		target, err := filepath.Abs(archive)
		if err == nil {
			err = os.Symlink(target, path.Join(dir, "lib"+name+".a"))
		}
		if err != nil {
			return err
		}
		options[i] = clangopt.One("-l" + name)
	}
	cmd, err := Plan(s, append(options, clangopt.One("-L"+dir)), getenv)
	if err != nil {
		return err
	}
	result, err := cmd.Run()
	fmt.Print(result.Stdout)
	fmt.Fprint(os.Stderr, result.Stderr)
	if result.Refused {
		return process.ErrReported
	}
	return err
}
