package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheSameInputGivesTheSameBytes(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	u.locks(u.from(amd, "--components", "rocblas,miopen", "--targets", "gfx942")...)
	want := u.text()

	debs := slices.Concat(theRockDebs("7.14", "7.14.1-1"), theRockDebs("7.14", "7.14.0-3"))
	slices.Reverse(debs)
	amd[0].publish(debs)
	check(os.Remove(u.output))
	u.locks(u.from(amd, "--components", "MIOpen, rocblas", "--components", "rocblas", "--targets", "gfx94X-dcgpu")...)
	same(t, want, u.text())

	var anyJSON map[string]any // a map is written with its keys sorted
	check(json.Unmarshal([]byte(want), &anyJSON))
	same(t, string(must(json.MarshalIndent(anyJSON, "", "  ")))+"\n", want)
}

func TestUpdateAndCheck(t *testing.T) {
	u, debs := newUser(t), theRockDebs("7.14", "7.14.0-3")
	amd := serve(t, debs)
	u.fails(1, []string{"--check"}, "does not exist")
	args := u.from([]*repository{amd}, "--components", "rocblas", "--targets", "gfx942")
	u.locks(args...)
	downloads := amd.requests(".deb")
	u.locks("--check")
	u.locks()
	same(t, downloads, amd.requests(".deb"))
	u.fails(1, []string{"--check", "--targets", "gfx90a"}, "amdrocm-blas7.14-gfx90a 7.14.0-3 is new", "amdrocm-blas7.14-gfx942 7.14.0-3 is dropped")

	// AMD replaces files in place.
	debs[6].files = under("opt/rocm/core-7.14", "include/rocblas/internal/rocblas-version.h", header("ROCBLAS_VERSION", 5, 6, 0))
	amd.publish(debs)
	u.fails(1, []string{"--check"}, "is not current", "amdrocm-blas-dev7.14 7.14.0-3 has different contents under the same version")
	check(os.Chmod(u.output, 0o640))
	same(t, "5.6.0", u.locks().Libraries["rocblas"].Version)
	same(t, 0o640, must(os.Stat(u.output)).Mode())
	u.locks(append(args, "--check")...)

	// A checkout may have changed the line ends.
	check(os.WriteFile(u.output, []byte("\ufeff"+strings.ReplaceAll(u.text(), "\n", "\r\n")), 0o666))
	u.locks("--check")

	check(os.WriteFile(u.output, []byte(strings.Replace(u.text(), "\n", "\n<<<<<<< HEAD\n", 1)), 0o666))
	u.fails(1, nil, "holds the markers of a merge conflict")
	u.locks(args...)
}

func TestOnlyALockIsReplaced(t *testing.T) {
	u := newUser(t)
	args := u.from([]*repository{serve(t, theRockDebs("7.14", "7.14.0-3"))})
	check(os.WriteFile(u.output, nil, 0o666))
	u.locks(args...)
	newer := strings.Replace(u.text(), `"format": 1`, `"format": 99`, 1)
	for _, text := range []string{
		"module(name = \"mine\")\n", "module(\n<<<<<<< HEAD\n", `{"lockFileVersion": 11}`, `{"format": 1, "mine": true}`,
		newer, strings.Replace(newer, "\n", "\n<<<<<<< HEAD\n", 1),
	} {
		check(os.WriteFile(u.output, []byte(text), 0o666))
		u.fails(1, args, "is left as it is")
		same(t, text, u.text())
	}
}

func TestWrongCommandLines(t *testing.T) {
	u := newUser(t)
	const url = "file:///nowhere"
	for want, args := range map[string][]string{
		"no " + u.output + " to update":                              nil,
		"\"rocblast\"\n    the components are: amd_comgr, amdsmi,":   {"--components", "rocblast"},
		"\"gfx9420\"; the nearest is gfx942\n    the targets are: g": {"--targets", "gfx9420"},
		"has no xnack feature":                                       {"--targets", "gfx1100:xnack+"},
		"--repository: give a URL":                                   {"--repository", "example.com/apt"},
		"needs a --suite":                                            {"--repository", url},
		"needs a --keyring; or":                                      {"--repository", url, "--suite", "stable"},
		"twice for one repository":                                   {"--repository", url, "--suite", "a", "--suite", "b"},
		"write lists with commas":                                    {"--components", "rocblas", "miopen"},
		"unknown flag: --repo":                                       {"--repo", url},
	} {
		u.fails(2, args, want)
	}
	u.fails(1, []string{"--repository", url, "--suite", "a", "--allow-unsigned", "--output", u.output + "/../no/lock"}, "make its directory")
}
