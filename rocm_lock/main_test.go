package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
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

func TestTheManualHasEveryFlag(t *testing.T) {
	manual := string(must(os.ReadFile("../docs/lock.md")))
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(options).declare(flags)
	flags.VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(manual, "`--"+flag.Name) {
			t.Errorf("docs/lock.md lacks --%s", flag.Name)
		}
	})
}

func TestRocmConfigHasNoNetworkOrOpenPGPCode(t *testing.T) {
	imports := strings.Fields(string(must(exec.Command("go", "list", "-deps", "../rocm_config").Output())))
	same(t, true, slices.Contains(imports, "rules_rocm/internal/format/lockfile"))
	for _, name := range imports {
		for _, unwanted := range []string{"net/http", "crypto/tls", "ProtonMail", "pault.ag", "golang.org/x/crypto", "rocm_lock"} {
			if strings.Contains(name, unwanted) && !strings.HasPrefix(name, "vendor/") {
				t.Errorf("rocm_config imports %s", name)
			}
		}
	}
}

func TestCheckNamesAnEditByHand(t *testing.T) {
	u := newUser(t)
	args := u.from(serveTheRock(t), "--components", "rocblas", "--targets", "gfx942")
	u.locks(args...)
	written := u.text()
	for _, edit := range [][3]string{
		{`"5.5.0"`, `"5.4.0"`, `libraries.rocblas.version is "5.4.0", and should be "5.5.0"`},
		{`"opt/rocm/core-7.14"`, `"opt/rocm"`, `root is "opt/rocm", and should be "opt/rocm/core-7.14"`},
		{`"librocblas.so.5"`, `""`, `libraries.rocblas.soname is "", and should be`},
		{`"by_target": true,`, ``, `groups.rocblas.by_target is absent, and should be true`},
		{`"components"`, `"componets"`, `has an unknown key "componets"`},
		{`"suite"`, `"mirror": "x", "suite"`, `has an unknown key "mirror"`},
		{`"root"`, `"root": "usr", "root"`, `has the key "root" twice`},
		{`"suite"`, `"suite": "old", "suite"`, `has the key "repositories.0.suite" twice`},
	} {
		check(os.WriteFile(u.output, []byte(strings.Replace(written, edit[0], edit[1], 1)), 0o666))
		u.fails(1, []string{"--check"}, edit[2])
		if strings.Contains(edit[2], "should be") {
			u.locks()
		} else {
			u.locks(args...)
		}
		same(t, written, u.text())
	}

	// Release 0.2.0 wrote no checksum.
	check(os.WriteFile(u.output, regexp.MustCompile(`"checksum".*`).ReplaceAll([]byte(written), nil), 0o666))
	u.locks("--check")
	check(os.WriteFile(u.output, []byte(strings.Replace(u.text(), `"5.5.0"`, `"5.4.0"`, 1)), 0o666))
	u.fails(1, []string{"--check"}, "libraries.rocblas.version")
}
