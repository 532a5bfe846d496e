package fingerprint

import (
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree has a loop of links, a link to its parent, a dangling link, and a link to a directory elsewhere.
func tree(t *testing.T) string {
	t.Helper()
	top := t.TempDir()
	for _, file := range []string{"include/hsa/hsa.h", "include/a:b.h", "elsewhere/e.h", "beside.h"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, file)), 0o777))
		must(t, os.WriteFile(filepath.Join(top, file), []byte("1"), 0o666))
	}
	for link, target := range map[string]string{"include/hsa/hsa": ".", "include/up": "..", "include/gone.h": "nowhere", "include/linked": "../elsewhere"} {
		must(t, os.Symlink(target, filepath.Join(top, link)))
	}
	return top
}

func sum(t *testing.T, top, links string) Fingerprint {
	t.Helper()
	set := NewSet()
	must(t, set.AddTree(top+"/include"))
	must(t, set.AddTree("."))
	f, err := set.Sum(links)
	must(t, err)
	return f
}

func TestSumFollowsContent(t *testing.T) {
	top, links := tree(t), t.TempDir()
	before := sum(t, top, links)
	if entries, err := os.ReadDir(links); err != nil || len(entries) != 3 {
		t.Errorf("got %d links (%v), want one for each of three files", len(entries), err)
	}
	for _, c := range []struct {
		file, text string
		changes    bool
	}{{"include/a:b.h", "1", false}, {"beside.h", "2", false}, {"include/hsa/hsa.h", "2", true}, {"elsewhere/e.h", "2", true}, {"include/new.h", "", true}} {
		must(t, os.WriteFile(filepath.Join(top, c.file), []byte(c.text), 0o666))
		after := sum(t, top, "")
		if (after.SHA256 != before.SHA256) != c.changes {
			t.Errorf("writing %q to %s: want a change to be %t", c.text, c.file, c.changes)
		}
		before = after
	}
}

func TestCovers(t *testing.T) {
	top := tree(t)
	f := sum(t, top, "")
	for file, want := range map[string]bool{
		"include/hsa/hsa/hsa.h": true, "include/linked/e.h": true, "elsewhere/../include/a:b.h": true,
		"beside.h": false, "include/../beside.h": false, "include2/x.h": false,
	} {
		if got := f.Covers(top + "/" + file); got != want {
			t.Errorf("%s: got %t", file, got)
		}
	}
}

func TestLinksHoldNoDots(t *testing.T) {
	top, links := tree(t), t.TempDir()
	set := NewSet()
	set.AddFile(top + "/include/linked/../beside.h")
	_, err := set.Sum(links)
	must(t, err)
	target, err := os.Readlink(links + "/0")
	must(t, err)
	if _, err := os.Stat(filepath.Clean(target)); err != nil {
		t.Errorf("the link leads to %s, which Bazel would not find: %v", target, err)
	}
}
