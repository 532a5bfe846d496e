package apt

import (
	"net/url"
	"strings"
	"testing"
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
