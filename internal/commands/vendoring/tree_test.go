package vendoring

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// texts maps the paths of a tree to their contents.
type texts map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeTree(t *testing.T, dir string, files texts) string {
	t.Helper()
	for name, text := range files {
		check(t, writeNew(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// readBack returns the files below dir, but for those below skip.
func readBack(t *testing.T, dir, skip string) texts {
	t.Helper()
	files := texts{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == skip {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

// release returns the options that install a small stand-in for the rules.
// Two versions share one file, differ in one, and each has one of its own.
func release(dir, version string) Options {
	return Options{Dir: dir, Version: version, Files: manifest{
		"LICENSE":                []byte("the same\n"),
		"bzl/rocm_configure.bzl": []byte("# " + version + "\n"),
		version + "/only.go":     []byte("package only\n"),
	}}
}

func plan(t *testing.T, o Options) *Change {
	t.Helper()
	c, err := Plan(o)
	check(t, err)
	return c
}

// install applies the options, and checks that a second run has nothing to do.
func install(t *testing.T, o Options) *Change {
	t.Helper()
	c := plan(t, o)
	check(t, c.Apply())
	if again := plan(t, o); !again.Empty() {
		t.Fatalf("a second run would change:\n%s", again.Diff())
	}
	return c
}

func wantTexts(t *testing.T, got, want texts) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("files (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func TestRefusedDirectories(t *testing.T) {
	dir := writeTree(t, t.TempDir(), texts{
		"WORKSPACE": "", ".bazelignore": "ignored/\n", "ignored/x": "", "nested/MODULE.bazel": "", "full/x": "", "file": "",
	})
	check(t, os.Symlink(t.TempDir(), filepath.Join(dir, "link")))
	for into, want := range map[string]string{
		".":          "must be a subdirectory",
		"../beside":  "must be a subdirectory",
		dir + "/x":   "must be a subdirectory",
		"a b":        "part of a label",
		"external/x": "external is reserved",
		"ignored/r":  "listed in .bazelignore",
		"nested/r":   "a repository of its own",
		"full":       "it holds files",
		"file/r":     "a file or a symbolic link",
		"link/r":     "a file or a symbolic link",
	} {
		t.Run(into, func(t *testing.T) {
			o := release(dir, "1")
			o.Into = into
			_, err := Plan(o)
			wantError(t, err, want)
		})
	}
}

func TestDamagedRecords(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       "damaged",
		`{}`:                                     "lacks a format",
		`{"format": 1, "files": ["a"]}`:          "damaged",
		`{"format": 1, "files": {"../a": "00"}}`: `it lists "../a"`,
		`{"format": 2, "files": ["a"]}`:          "use a newer rocm_config",
	} {
		_, err := decodeRecord([]byte(text))
		wantError(t, err, want)
	}
}
