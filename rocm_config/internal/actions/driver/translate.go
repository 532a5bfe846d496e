package driver

import (
	"slices"
	"strings"
)

// This file holds every change that the driver makes to a user's arguments. docs/driver.md has the same table.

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

// raiseToCXX17 returns -std=c++17 or -std=gnu++17, whichever matches a dialect, and whether the dialect is older than C++17.
func raiseToCXX17(dialect string) (string, bool) {
	family, year, _ := strings.Cut(dialect, "++")
	return "-std=" + family + "++17", slices.Contains(oldDialects[:], year)
}

// hostOnly are the prefixes of the options that some clang refuses or crashes on in device code, and the others ignore there.
var hostOnly = [...]string{"-fstack-protector", "-fcf-protection"}

func (a argument) isForHostOnly() bool {
	return hasAnyPrefix(a[0], hostOnly[:])
}

func (a argument) isDriverOption() bool {
	return a[0] == optionDryRun || a[0] == optionLog || a[0] == optionNoInclude
}

// forHost returns what the host compiler gets for an argument.
func (a argument) forHost(isClang bool) []string {
	_, isTarget := a.targets()
	_, isRemoval := a.removedTargets()
	language, _ := a.value("-x")
	if a.isDriverOption() || isTarget || isRemoval || namesHIP(language) || isClang && slices.Contains(gccOnly[:], a[0]) {
		return nil
	}
	return a
}

// forClang returns what the device compiler gets for an argument.
func (a argument) forClang() []string {
	if language, ok := a.value("-x"); ok && language == "rocm" {
		return []string{"-x", "hip"}
	}
	if dialect, ok := a.dialect(); ok && !strings.Contains(dialect, "++") {
		return nil // meant for the rule's C sources
	} else if raised, isOld := raiseToCXX17(dialect); ok && isOld {
		return []string{raised}
	}
	switch {
	case a[0] == "--genco":
		return []string{"--cuda-device-only", "-c"}
	case a.isForHostOnly():
		return []string{"-Xarch_host", a[0]}
	case a.isDriverOption() || slices.Contains(gccOnly[:], a[0]):
		return nil
	}
	return a.respelled()
}
