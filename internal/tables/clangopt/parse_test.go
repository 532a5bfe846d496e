package clangopt

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"-D FOO -DBAR=1 --define-macro=BAZ a.c":   "-D:FOO -D:BAR=1 -D:BAZ :a.c",
		"-isystem hip -l rocm -o a.hip -":         "-isystem:hip -l:rocm -o:a.hip :-",
		"--std c++17 -std=c11 -stdlib=libc++":     "-std:c++17 -std:c11 -stdlib:libc++",
		"-include-pch a.pch -includea.h":          "-include-pch:a.pch -include:a.h",
		"-Xarch_gfx90a -O1 -Xclang -D -funknown":  "-Xarch_:-O1 -Xclang:-D -funknown:",
		"--amdgpu-target=gfx90a -Wl,-z -Wall -O2": "--offload-arch:gfx90a -Wl,:-z -W:all -O:2",
	} {
		var got []string
		options := Parse(strings.Fields(line))
		for _, option := range options {
			got = append(got, option.Name+":"+option.Value)
		}
		if strings.Join(got, " ") != want || !slices.Equal(options.Words(), strings.Fields(line)) {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestEachNameHasOneRow(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range table {
		for _, name := range r.names {
			if seen[name] || len(name) > longestName {
				t.Errorf("%s is in two rows, or is too long", name)
			}
			seen[name] = true
		}
	}
	for alias, name := range aliases {
		if !seen[name] || seen[alias] {
			t.Errorf("the alias %s has a row, or %s has none", alias, name)
		}
	}
}

func TestChoosesCXXLibrary(t *testing.T) {
	for flags, want := range map[string]bool{
		"-O2 -stdlib=libstdc++": false, "--stdlib libstdc++": false, "-stdlib=libc++ -stdlib=libstdc++": false,
		"-stdlib=libc++": true, "--stdlib=libc++": true, "--stdlib libc++": true,
		"--no-standard-includes": true, "--sysroot /s": true, "-stdlib++-isystem/d": true,
	} {
		if got := Parse(strings.Fields(flags)).ChoosesCXXLibrary(); got != want {
			t.Errorf("%s: got %t", flags, got)
		}
	}
}
