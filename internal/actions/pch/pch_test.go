package pch

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(path.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFits(t *testing.T) {
	write(t, map[string]string{
		"rocm/a.h":     "#ifdef ASKED_FOR\n#  include_next<sys/b.h>\n#endif\n#if __has_include( <absent.h> )\n#include \"quoted.h\"\n#include <untaken.h>\n#endif\n",
		"rocm/sys/b.h": "", "rocm/quoted.h": "", "other/untaken.h": "",
		"a.pch":     "\x07make_float4\x00",
		"other/c.h": "", "other/sys/c.h": "", "angled/sys/b.h": "", "probed/absent.h": "", "quoted/quoted.h": "", "forced/first.h": "",
	})
	const base = "-O3 -DA=ALIASED -isystem rocm -include first.h"
	command := func(options string) Command {
		return NewCommand(strings.Fields("clang -cc1 "+options+" a.hip"), func(dir string) bool { return dir == "rocm" })
	}
	text, err := readHeaders([]string{"rocm/a.h", "rocm/sys/b.h", "rocm/quoted.h"}, []string{"first.h"})
	if err != nil {
		t.Fatal(err)
	}
	m := Manifest{File: "a.pch", Command: command(base), WorkingDir: workingDir(), Read: []string{"rocm/a.h"}, Lookups: text.lookups}
	for options, fits := range map[string]bool{
		base + " -Wall -o b.o -cuid=1":     true,
		base + " -O2":                      false,
		base + " -debug-info-kind=x":       false,
		base + " -DASKED":                  true,
		base + " -DASKED_FOR":              false,
		base + " -DALIASED":                false,
		base + " -Dmake_float4=x":          false,
		base + " -DA=2":                    false,
		base + " -Iother -Inone":           true,
		base + " -isystem angled":          false,
		base + " -iquote angled":           true,
		base + " -Iprobed":                 false,
		base + " -iquote quoted":           false,
		base + " -iquote forced":           false,
		base + " -include later.h":         true,
		"-include earlier.h " + base:       false,
		"-O3 -DA=ALIASED -include first.h": false,
	} {
		if m.Fits(command(options)) != fits {
			t.Errorf("%s: fits is %v", options, !fits)
		}
	}
	if (Manifest{}).Fits(command(base)) {
		t.Error("a header that could not be made fits")
	}
}

func TestReadHeaders(t *testing.T) {
	write(t, map[string]string{"a.h": "# include NAME\n", "deep/dir/b.h": "// #include <this>\n", "base.h": "__BASE_FILE__"})
	if text, err := readHeaders([]string{"a.h", "deep/dir/b.h"}, nil); err != nil || !slices.Contains(text.lookups.Angled, "dir/b.h") {
		t.Errorf("with a computed include, got %v, %v", text, err)
	}
	if text, err := readHeaders([]string{"deep/dir/b.h"}, nil); err != nil || len(text.lookups.Angled) > 0 {
		t.Errorf("with a comment, got %v, %v", text, err)
	}
	if text, err := readHeaders([]string{"base.h"}, nil); err != nil || !text.dependsOnSource {
		t.Errorf("with __BASE_FILE__, got %v, %v", text, err)
	}
}

func TestStateThatAPrecompiledHeaderLoses(t *testing.T) {
	for text, isSafe := range map[string]bool{
		"int a[2]; [[nodiscard]] int f() { return [] { return 1; }(); }":     true,
		"namespace n { auto f = [] {}; } struct s { int operator[](int); };": true,
		"auto f = [] {};":                                                    false,
		`extern "C++" { auto f = [=] {}; }`:                                  false,
		"int a[] = { [] { return 1; }() };":                                  false,
		"#pragma GCC visibility push(default)\n#pragma GCC visibility pop\n": true,
		"#pragma GCC visibility push(default)\n":                             false,
		"#pragma weak f\n":                                                   false,
	} {
		if err := errors.Join(checkLambdas(text), checkPragmas(text)); (err == nil) != isSafe {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestLeadingIncludes(t *testing.T) {
	for text, want := range map[string]string{
		"// c\n#pragma once\n#include <vector>\n#include \"hip/hip_fp16.h\"\n#include \"mine.h\"\n#include <map>\n": "vector hip/hip_fp16.h",
		"#ifndef A\n#define A\n#include <stdio.h>\nint a;\n#include <map>\n#endif\n":                                "stdio.h",
		"#ifndef A\n#include <vector>\n#endif\n":                                                                    "",
		"#define NDEBUG\n#include <cassert>\n":                                                                      "",
	} {
		if got := strings.Join(LeadingIncludes(text), " "); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
