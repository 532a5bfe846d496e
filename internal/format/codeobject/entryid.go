package codeobject

import (
	"fmt"
	"strings"
)

const (
	maxIDLength = 256
	spirvTarget = "amdgcnspirv"
)

// entryTarget returns the target ID in a bundle entry ID, which has the form
// KIND-TRIPLE-TARGET. It returns "" for the host and for other vendors' devices.
func entryTarget(id string) (string, error) {
	kind, rest, ok := strings.Cut(id, "-")
	if !ok || !printable(id) {
		return "", fmt.Errorf("%q is not a bundle entry ID: the file is damaged", id)
	}
	if kind == "host" {
		return "", nil
	}
	return tripleTarget(rest)
}

// tripleTarget returns TARGET from ARCH-VENDOR-amdhsa[-ENVIRONMENT]-TARGET, and
// "" for any other triple. Compilers leave the environment out, leave it empty
// or write "unknown", and a target may itself hold hyphens.
func tripleTarget(s string) (string, error) {
	fields := strings.SplitN(s, "-", 4)
	if len(fields) < 3 || fields[2] != "amdhsa" {
		return "", nil
	}
	var target string
	if len(fields) == 4 {
		target = fields[3]
	}
	if !strings.HasPrefix(target, "gfx") && target != spirvTarget {
		_, target, _ = strings.Cut(target, "-")
	}
	if target == "" && strings.HasPrefix(fields[0], "spirv") {
		return spirvTarget, nil
	}
	if target == "" || !printable(target) {
		return "", fmt.Errorf("the device code for %q names no processor", s)
	}
	return target, nil
}

// printable reports whether s is all printable ASCII. An ID with control characters is refused, so that it
// never reaches the user's terminal.
func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}
