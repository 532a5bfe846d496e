package e2e

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var recordFrom = flag.String("record", "", "the checkout of a release, whose names TestReleased adds to testdata/released")

// A record is a file of testdata/released. It holds one kind of name, one a line.
type record struct {
	name    string
	comment string
}

// A finder tells which names a checkout offers.
type finder struct {
	// candidates lists the names that are worth trying. It is called only with -record.
	candidates func() []string
	// missing tries the names, and returns those that the checkout does not offer, each with the error that it gave.
	missing func(names []string) map[string]string
}

// findInList returns the finder for names that can all be listed.
func findInList(list func() []string) finder {
	return finder{list, func(names []string) map[string]string {
		offered, missing := list(), map[string]string{}
		for _, name := range names {
			if !slices.Contains(offered, name) {
				missing[name] = ""
			}
		}
		return missing
	}}
}

// findByTrying returns the finder for names that are tried one at a time.
func findByTrying(candidates func() []string, try func(name string) error) finder {
	return finder{candidates, func(names []string) map[string]string {
		missing := map[string]string{}
		for _, name := range names {
			if err := try(name); err != nil {
				missing[name] = err.Error()
			}
		}
		return missing
	}}
}

// TestReleased fails when the checkout no longer offers a name that a release did.
func TestReleased(t *testing.T) {
	t.Parallel()
	s := checkoutUnderTest{checkout, filepath.Join(binDir, "rocm_config")}
	check(t, installPrograms())
	if *recordFrom != "" {
		s = checkoutUnderTest{*recordFrom, filepath.Join(t.TempDir(), "rocm_config")}
		_, err := goCommand("-C", s.dir, "build", "-o", s.binary, "./rocm_config")
		check(t, err)
		examples := filepath.Join(checkout, "testdata/released/examples", s.version(t))
		check(t, os.RemoveAll(examples))
		check(t, os.CopyFS(examples, os.DirFS(filepath.Join(s.dir, "examples"))))
	}
	t.Run("command", s.guardCommand)
	t.Run("7-bzlmod", s.guardBazel)
	t.Run("6-workspace", s.guardOldestBazel)
}

// A checkoutUnderTest is the checkout whose names are checked, or with -record the release whose names are recorded.
type checkoutUnderTest struct {
	dir    string
	binary string
}

// sources returns the text of each file with a suffix in a directory tree of the checkout, except Go's tests.
func (s checkoutUnderTest) sources(t *testing.T, dir, suffix string) []string {
	t.Helper()
	var texts []string
	check(t, filepath.WalkDir(filepath.Join(s.dir, dir), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, suffix) && !strings.HasSuffix(path, "_test.go") {
			texts = append(texts, readFile(t, path))
		}
		return err
	}))
	return texts
}

func (r record) path() string { return filepath.Join(checkout, "testdata/released", r.name+".txt") }

func (r record) read(t *testing.T) []string {
	t.Helper()
	if _, err := os.Stat(r.path()); err != nil && *recordFrom != "" {
		return nil
	}
	return slices.DeleteFunc(lines(readFile(t, r.path())), func(line string) bool { return strings.HasPrefix(line, "#") })
}

// check fails the test for each recorded name that is not offered.
func (r record) check(t *testing.T, f finder) {
	t.Helper()
	names := r.read(t)
	if len(names) == 0 {
		t.Fatalf("%s is empty", r.path())
	}
	missing := f.missing(names)
	for _, name := range names {
		if reason, gone := missing[name]; gone {
			t.Errorf("released, and now gone (testdata/released/%s.txt): %s\n%s", r.name, name, reason)
		}
	}
}

// guard checks the record. With -record, it first adds the names that are new; it never drops one.
func (r record) guard(t *testing.T, f finder) {
	t.Helper()
	if *recordFrom != "" {
		candidates := sortedSet(f.candidates())
		missing := f.missing(candidates)
		for _, name := range slices.Sorted(maps.Keys(missing)) {
			t.Logf("tried, and not recorded in %s.txt: %s\n%s", r.name, name, missing[name])
		}
		offered := slices.DeleteFunc(candidates, func(name string) bool { _, gone := missing[name]; return gone })
		text := "# " + r.comment + "\n" + strings.Join(sortedSet(append(r.read(t), offered...)), "\n") + "\n"
		check(t, os.WriteFile(r.path(), []byte(text), 0o666))
	}
	r.check(t, f)
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// lines returns the lines that are not empty.
func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}
