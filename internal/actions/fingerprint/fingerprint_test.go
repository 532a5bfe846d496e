package fingerprint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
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

func setOf(t *testing.T, top string) *Set {
	t.Helper()
	set := NewSet()
	must(t, set.AddTree(top+"/include"))
	must(t, set.AddTree("."))
	return set
}

func TestSumFollowsContent(t *testing.T) {
	top := tree(t)
	before := setOf(t, top).Sum()
	for _, c := range []struct {
		file, text string
		changes    bool
	}{{"include/a:b.h", "1", false}, {"beside.h", "2", false}, {"include/hsa/hsa.h", "2", true}, {"elsewhere/e.h", "2", true}, {"include/new.h", "", true}} {
		must(t, os.WriteFile(filepath.Join(top, c.file), []byte(c.text), 0o666))
		after := setOf(t, top).Sum()
		if (after.SHA256 != before.SHA256) != c.changes {
			t.Errorf("writing %q to %s: want a change to be %t", c.text, c.file, c.changes)
		}
		before = after
	}
}

func TestCovers(t *testing.T) {
	top := tree(t)
	f := setOf(t, top).Sum()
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
	must(t, set.Link(links, false))
	target, err := os.Readlink(links + "/0")
	must(t, err)
	if _, err := os.Stat(filepath.Clean(target)); err != nil {
		t.Errorf("the link leads to %s, which Bazel would not find: %v", target, err)
	}
}

func TestOnlyDirectoriesThatBazelCanWalkAreLinkedWhole(t *testing.T) {
	top := tree(t)
	for _, file := range []string{"simple/a.h", "simple/deep/b.h", "dangling/c.h", "dangling/good/d.h", "special/e.h"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, "include", file)), 0o777))
		must(t, os.WriteFile(filepath.Join(top, "include", file), nil, 0o666))
	}
	must(t, os.Symlink("../a.h", top+"/include/simple/deep/link.h"))
	must(t, os.Symlink("nowhere", top+"/include/dangling/gone.h"))
	must(t, syscall.Mkfifo(top+"/include/special/fifo", 0o666))
	for mayLinkDirectories, want := range map[bool]string{
		false: "a:b.h dangling/c.h dangling/good/d.h hsa/hsa.h linked/e.h simple/a.h simple/deep/b.h simple/deep/link.h special/e.h",
		true:  "a:b.h dangling/c.h dangling/good hsa/hsa.h linked simple special/e.h",
	} {
		links := t.TempDir()
		must(t, setOf(t, top).Link(links, mayLinkDirectories))
		entries, err := os.ReadDir(links)
		must(t, err)
		var targets []string
		for _, entry := range entries {
			target, err := os.Readlink(filepath.Join(links, entry.Name()))
			must(t, err)
			targets = append(targets, strings.TrimPrefix(target, top+"/include/"))
		}
		if slices.Sort(targets); strings.Join(targets, " ") != want {
			t.Errorf("with mayLinkDirectories %t, the links lead to %v, want %s", mayLinkDirectories, targets, want)
		}
	}
}
