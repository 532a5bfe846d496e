package main

// These tests hold rocm_lock to what apt accepts: Debian's repository format, and chapters 5 and 7 of Debian Policy.

import (
	"bytes"
	"compress/gzip"
	"crypto"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// with returns the package with one more field in its index entry.
func (d deb) with(field string) deb {
	d.depends += "\n" + field
	return d
}

// toolkitNeeding returns a smallest toolkit, whose compiler has the given Depends field, and more packages.
func toolkitNeeding(depends string, more ...deb) []deb {
	debs := theRockDebs("7.14", "7.14.0-3")[:5]
	debs[2].depends = depends
	debs[1].depends = ""
	return append(debs, more...)
}

// dependenciesOf returns "NAME VERSION" for each locked package that is not AMD's.
func (u user) dependenciesOf(r *repository) string {
	u.Helper()
	locked := u.locks(u.from([]*repository{r})...).Packages
	var found []string
	for _, name := range slices.Sorted(maps.Keys(locked)) {
		if !strings.HasPrefix(name, "amdrocm-") {
			found = append(found, name+" "+locked[name].Version)
		}
	}
	return strings.Join(found, ", ")
}

func TestRelationships(t *testing.T) {
	old, current := deb{name: "lib", version: "1"}, deb{name: "lib", version: "2"}
	a, b := deb{name: "a", version: "9"}, deb{name: "b", version: "9"}
	for name, tc := range map[string]struct {
		depends string
		debs    []deb
		want    string
	}{
		"any provider meets a dependency with no version":     {"lib", []deb{a.with("Provides: lib (= 1)")}, "a 9"},
		"a real package comes before a provider":              {"lib", []deb{a.with("Provides: lib"), old}, "lib 1"},
		"a provider with no version meets no version":         {"lib (>= 2)", []deb{a.with("Provides: lib"), b.with("Provides: lib (= 2)")}, "b 9"},
		"the provided version counts, not the provider's":     {"lib (>= 2)", []deb{a.with("Provides: lib (= 1)"), b.with("Provides: lib (= 2)")}, "b 9"},
		"a provider stands in for a real package that is old": {"lib (>= 2)", []deb{old, a.with("Provides: lib (= 2)")}, "a 9"},
		"only one version of the provider provides it":        {"lib", []deb{a, deb{name: "a", version: "8"}.with("Provides: lib")}, "a 8"},
		"alternatives are tried in order, virtual or not":     {"lib | b", []deb{a.with("Provides: lib"), b}, "a 9"},
		"< means <=":                     {"lib (< 1)", []deb{old, current}, "lib 1"},
		"> means >=":                     {"lib (>2)", []deb{old, current}, "lib 2"},
		"no operator means =":            {"lib (1)", []deb{old, current}, "lib 1"},
		"blanks and folded lines":        {"lib\n ( <<  2 )", []deb{old, current}, "lib 1"},
		"a qualifier for any CPU":        {"lib:any (= 1), a:amd64", []deb{old, current, a}, "a 9, lib 1"},
		"a qualifier for another CPU":    {"lib:i386 | a", []deb{old, a}, "a 9"},
		"an entry for another CPU":       {"lib", []deb{old.with("Architecture: all"), current.with("Architecture: arm64")}, "lib 1"},
		"field names in any letter case": {"a", []deb{a.with("pre-depends: b"), b}, "a 9, b 9"},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, tc.want, newUser(t).dependenciesOf(serve(t, toolkitNeeding(tc.depends, tc.debs...))))
		})
	}
}

// listing returns the line of a Release file for a file of the suite.
func (r *repository) listing(name string) string {
	data := r.files["/dists/stable/"+name]
	return fmt.Sprintf("\n %x %d %s", sha256.Sum256(data), len(data), name)
}

func TestTheIndexForAllArchitectures(t *testing.T) {
	u, r := newUser(t), serve(t, []deb{{name: "data", version: "1"}})
	const all = "main/binary-all/Packages.gz"
	r.files["/dists/stable/"+all] = r.files[packages]
	r.publish(toolkitNeeding("data"))
	r.sign(r.release("Architectures: all amd64\n")+r.listing(all), crypto.SHA256, ownKey())
	same(t, "data 1", u.dependenciesOf(r))

	// Debian says this, because its index for each CPU repeats those packages.
	r.sign(r.release("Architectures: all amd64\nNo-Support-for-Architecture-all: Packages\n")+r.listing(all), crypto.SHA256, ownKey())
	u.fails(1, nil, "data, for amdrocm-llvm7.14")
}

func TestAnEmptyIndexIsNotDownloaded(t *testing.T) {
	u, r := newUser(t), serve(t, toolkitNeeding(""))
	r.sign(r.release("")+r.listing("contrib/binary-amd64/Packages"), crypto.SHA256, ownKey())
	u.locks(u.from([]*repository{r}, "--sections", "main,contrib")...)
	same(t, 0, r.requests("contrib"))
}

func TestAnIndexByItsHash(t *testing.T) {
	u, r := newUser(t), serve(t, toolkitNeeding(""))
	r.sign(r.release("Acquire-By-Hash: yes\n"), crypto.SHA256, ownKey())
	u.locks(u.from([]*repository{r})...) // A mirror need not copy the by-hash directory.

	// While a mirror is updated, the plain name already has the next index.
	r.files[fmt.Sprintf("/dists/stable/main/binary-amd64/by-hash/SHA256/%x", sha256.Sum256(r.files[packages]))] = r.files[packages]
	r.files[packages] = gzipped(nil)
	u.locks("--check")
}

func TestAFlatRepository(t *testing.T) {
	u, r := newUser(t), serve(t, toolkitNeeding(""))
	index := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(r.files[packages])))))
	r.sign(fmt.Sprintf("SHA256:\n %x %d Packages", sha256.Sum256(index), len(index)), crypto.SHA256, ownKey())
	r.files["/InRelease"], r.files["/Packages"] = r.files[inRelease], index
	l := u.locks("--repository", r.URL, "--suite", "./", "--keyring", u.keyring)
	same(t, []string{r.URL + "/pool/amdrocm-llvm7.14_7.14.0-3.deb"}, l.Packages["amdrocm-llvm7.14"].URLs)
	u.locks("--check")
}

// Amazon S3 reads a + in a path as a space, so apt escapes it.
func TestAPlusInAFileName(t *testing.T) {
	u, r := newUser(t), serve(t, theRockDebs("7.14", "7.14.0+dfsg-3"))
	r.intercept = func(w http.ResponseWriter, request *http.Request, _ int) bool {
		unescaped := strings.Contains(request.RequestURI, "+")
		if unescaped {
			w.WriteHeader(http.StatusForbidden)
		}
		return unescaped
	}
	l := u.locks(u.from([]*repository{r})...)
	same(t, []string{r.URL + "/pool/amdrocm-llvm7.14_7.14.0%2Bdfsg-3.deb"}, l.Packages["amdrocm-llvm7.14"].URLs)
}

func TestValidUntil(t *testing.T) {
	u, r := newUser(t), serve(t, toolkitNeeding(""))
	args := u.from([]*repository{r})
	for _, zone := range []string{"+0000", "UTC", "GMT", "Z"} {
		r.sign(r.release("Valid-Until: Fri, 01 Jan 2100 00:00:00 "+zone+"\n"), crypto.SHA256, ownKey())
		u.locks(args...)
	}
	r.sign(r.release("Valid-Until: 2100-01-01\n"), crypto.SHA256, ownKey())
	u.fails(1, args, `has a Valid-Until that is not a date: "2100-01-01"`)
}

func TestSeveralDetachedSignatures(t *testing.T) {
	u, r := newUser(t), serve(t, toolkitNeeding(""))
	unsign(r)
	r.files["/dists/stable/Release.gpg"] = slices.Concat(signature(r.release(""), crypto.SHA256, otherKey()), signature(r.release(""), crypto.SHA256, ownKey()))
	same(t, 1, len(u.locks(u.from([]*repository{r})...).Repositories[0].Keys))
}
