package driver

import (
	"slices"
	"strings"
)

// This file is every change that is made to a user's arguments. docs/driver.md has the same table.

// gccOnly are the options that C++ toolchains give gcc, and that clang refuses.
var gccOnly = [...]string{"-fno-canonical-system-headers", "-pass-exit-codes"}

// The driver's own options, which no compiler sees.
const (
	optionDryRun    = "--dry-run"
	optionLog       = "--rocm_log"
	optionNoInclude = "--no-hip-runtime-include"
)

// oldDialects are raised to C++17 for device code.
var oldDialects = [...]string{"98", "03", "0x", "11", "1y", "14"}

func (a argument) isOurs() bool {
	return a[0] == optionDryRun || a[0] == optionLog || a[0] == optionNoInclude
}

// forHost returns what the host compiler gets for an argument.
func (a argument) forHost(isClang bool) []string {
	_, isTarget := a.targets()
	language, _ := a.value("-x")
	if a.isOurs() || isTarget || language == "rocm" || language == "hip" || isClang && slices.Contains(gccOnly[:], a[0]) {
		return nil
	}
	return a
}

// forClang returns what the device compiler gets for an argument.
func (a argument) forClang() []string {
	if list, ok := a.targets(); ok {
		return targetFlags(list)
	}
	if language, ok := a.value("-x"); ok && language == "rocm" {
		return []string{"-x", "hip"}
	}
	for _, option := range []string{"-std=", "--std="} {
		if dialect, ok := a.value(option); ok {
			family, year, isCXX := strings.Cut(dialect, "++")
			if !isCXX {
				return nil // meant for the rule's C sources
			} else if slices.Contains(oldDialects[:], year) {
				return []string{"-std=" + family + "++17"}
			}
		}
	}
	switch {
	case a[0] == "--genco":
		return []string{"--cuda-device-only", "-c"}
	case strings.HasPrefix(a[0], "-fstack-protector"): // clang 15 crashes on it in device code, and later ones ignore it there
		return []string{"-Xarch_host", a[0]}
	case a.isOurs() || slices.Contains(gccOnly[:], a[0]):
		return nil
	}
	return a
}
