package apt

import (
	"fmt"
	"io"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"

	"rules_rocm/rocm_lock/internal/fetch"
)

func parse(t *testing.T, text string) *Package {
	t.Helper()
	source := &Source{URLs: []*url.URL{{Scheme: "https", User: url.UserPassword("me", "secret"), Host: "example.com", Path: "/apt"}}}
	var p *Package
	if err := readStanzas(strings.NewReader(text), func(fields stanza) { p = source.newPackage(fields) }); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSatisfies(t *testing.T) {
	p := parse(t, "PACKAGE: lib\nVersion: 1:2.0~rc1-3\nProvides: any,\n old (= 1.5)\n")
	for relation, want := range map[string]bool{
		"lib": true, "lib (>= 9)": true, "lib (>= 1:2.0)": false, "lib (< 1:2.0~rc1-3)": true, "lib (<< 1:2.0~rc1-3)": false, "lib (1:2.0~rc1-3)": true,
		"any": true, "any (>= 0)": false, "old (>> 1)": true, "old (>> 2)": false, "other": false,
	} {
		wanted, err := parseRelationships(relation)
		if err != nil || p.Satisfies(wanted.Relations[0].Possibilities[0]) != want {
			t.Errorf("%s: want %t (%v)", relation, want, err)
		}
	}
}

func TestLockEntry(t *testing.T) {
	head := "Package: lib\nVersion: 1\nSize: 3\nSHA256: " + strings.Repeat("A", 64) + "\nFilename: "
	entry, err := parse(t, head+"./pool/lib_1+dfsg.deb\n").LockEntry()
	if err != nil || entry.URLs[0] != "https://example.com/apt/pool/lib_1%2Bdfsg.deb" || entry.SHA256 != strings.Repeat("a", 64) {
		t.Errorf("got %v and %v", entry, err)
	}
	for _, text := range []string{head + "../lib.deb\n", head + "/lib.deb\n", "Package: lib\nSize: 3\nFilename: lib.deb\n"} {
		if _, err := parse(t, text).LockEntry(); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAnIndexStaysOnDisk(t *testing.T) {
	const count = 50_000
	client := fetch.New(t.TempDir(), time.Minute, 0, io.Discard)
	text, _ := client.NewFile()
	for i := range count {
		fmt.Fprintf(text, "Package: p%d\r\nVersion: 1\r\nProvides: a%[1]d (= 1),\r\n b%[1]d\r\nDescription: %400[1]d\r\n\r\n", i)
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	index, _ := newIndex(&Source{}, "amd64", client)
	_, _ = text.Seek(0, io.SeekStart)
	if err := index.add(t.Context(), text, ""); err != nil {
		t.Fatal(err)
	}
	if perPackage := (heap() - before) / count; perPackage > 100 {
		t.Errorf("a package takes %d bytes", perPackage)
	}
	if found := index.Find("b4711"); len(found) != 1 || found[0].Name != "p4711" || index.Find("c1") != nil || len(index.Names("p499")) != 111 {
		t.Errorf("found %v", found)
	}
}
