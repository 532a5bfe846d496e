package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	clean       = "filegroup(name = \"a\")\n"
	unformatted = "# A comment.\n\nfilegroup(name=\"a\")\n"
)

// wording matches the part of a problem that buildtools is free to change.
var wording = regexp.MustCompile(`(?m)^(\S+:\d+: [\w-]+): .*$`)

func TestRun(t *testing.T) {
	tests := []struct {
		name  string
		files map[string]string
		links map[string]string
		args  []string
		code  int
		want  []string
	}{{
		name:  "clean files pass, and other files are not read",
		files: map[string]string{"BUILD": clean, "a.bzl": "\"\"\"A.\"\"\"\n", "README.md": "(", ".git/BUILD": "("},
		args:  []string{"."},
	}, {
		name: "every kind of file is checked",
		files: map[string]string{
			"BUILD": unformatted, "MODULE.bazel": unformatted, "WORKSPACE": unformatted,
			"a/BUILD.bazel": unformatted, "a/b.BUILD": unformatted,
		},
		args: []string{"."},
		code: exitProblems,
		want: []string{"BUILD:3: format", "MODULE.bazel:3: format", "WORKSPACE:3: format", "a/BUILD.bazel:3: format", "a/b.BUILD:3: format"},
	}, {
		name:  "warnings that are off by default are on",
		files: map[string]string{"a.bzl": "\"\"\"A.\"\"\"\n\nX = {\n    \"b\": 1,\n    \"a\": 2,\n}\n"},
		args:  []string{"a.bzl"},
		code:  exitProblems,
		want:  []string{"a.bzl:5: unsorted-dict-items"},
	}, {
		name:  "a syntax error does not hide the next file",
		files: map[string]string{"a/BUILD": "\nx = = 1\n", "b/BUILD": unformatted},
		args:  []string{"."},
		code:  exitProblems,
		want:  []string{"a/BUILD:2: syntax", "b/BUILD:3: format"},
	}, {
		name:  "links to files are followed, links to directories are not",
		files: map[string]string{"elsewhere/BUILD": unformatted, "repo/WORKSPACE": ""},
		links: map[string]string{"repo/BUILD": "../elsewhere/BUILD", "repo/dir": "../elsewhere", "repo/dir.bzl": "../elsewhere"},
		args:  []string{"repo"},
		code:  exitProblems,
		want:  []string{"repo/BUILD:3: format"},
	}, {
		name:  "a link given as an argument is followed",
		files: map[string]string{"dir/BUILD": unformatted},
		links: map[string]string{"link": "dir"},
		args:  []string{"link"},
		code:  exitProblems,
		want:  []string{"link/BUILD:3: format"},
	}, {
		name:  "nothing to check is an error",
		files: map[string]string{"docs/README.md": ""},
		args:  []string{"docs", "missing"},
		code:  exitTrouble,
		want:  []string{"starlarkcheck: no Starlark files in docs", "starlarkcheck: stat missing: no such file or directory"},
	}, {
		name: "no arguments",
		code: exitTrouble,
		want: []string{"usage: starlarkcheck PATH..."},
	}}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeTree(t, test.files, test.links)

			var stderr strings.Builder
			if code := run(test.args, &stderr); code != test.code {
				t.Errorf("exit code = %d, want %d", code, test.code)
			}
			got := strings.TrimSuffix(wording.ReplaceAllString(stderr.String(), "$1"), "\n")
			if diff := cmp.Diff(strings.Join(test.want, "\n"), got); diff != "" {
				t.Errorf("output (-want +got):\n%s", diff)
			}
		})
	}
}

func writeTree(t *testing.T, files, links map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for name, target := range links {
		if err := os.Symlink(target, name); err != nil {
			t.Fatal(err)
		}
	}
}
