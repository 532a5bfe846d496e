package selection

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"rules_rocm/rocm_lock/internal/apt"
	"rules_rocm/rocm_lock/internal/fetch"
)

// debianCore is the least that makes a repository one of Debian's layout.
const debianCore = "libamdhip64-dev 1\nhipcc 1; Depends: clang-15\nclang-15 1\nlld-15 1\nclang-tools-15 1\nrocm-device-libs 1\n"

// publish writes a flat repository. Each line is a package: its name and version, and then fields after semicolons.
func publish(t *testing.T, lines string) (dir string) {
	t.Helper()
	var text strings.Builder
	for line := range strings.Lines(lines) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		fmt.Fprintf(&text, "Package: %s\nArchitecture: amd64\nFilename: x.deb\nSize: 1\nVersion: %s\n\n", name, strings.ReplaceAll(rest, "; ", "\n"))
	}
	dir = t.TempDir()
	release := fmt.Sprintf("SHA256:\n %x %d Packages\n", sha256.Sum256([]byte(text.String())), text.Len())
	for name, content := range map[string]string{"Packages": text.String(), "Release": release} {
		if err := os.WriteFile(dir+"/"+name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readIndexes(t *testing.T, dirs ...string) []*apt.Index {
	t.Helper()
	var indexes []*apt.Index
	for _, dir := range dirs {
		source := &apt.Source{URLs: []*url.URL{{Scheme: "file", Path: dir}}, Suite: "./", AllowUnsigned: true}
		index, err := source.Read(t.Context(), fetch.New(t.TempDir(), time.Minute, 0, io.Discard), "amd64", time.Now())
		if err != nil {
			t.Fatal(err)
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// beyondCore returns the chosen packages that debianCore does not have, as NAME=VERSION.
func beyondCore(toolkit *Toolkit) string {
	var chosen []string
	for _, name := range slices.Sorted(maps.Keys(toolkit.Packages)) {
		if !slices.Contains(strings.Fields(debianCore), name) {
			chosen = append(chosen, name+"="+toolkit.Packages[name].Version)
		}
	}
	return strings.Join(chosen, " ")
}

func TestWhichPackagesAreChosen(t *testing.T) {
	for _, c := range []struct{ name, first, second, want string }{
		{"the first alternative", "app 1; Depends: one | two\none 1\ntwo 1", "", "app=1 one=1"},
		{"the newest version", "app 1; Depends: lib\nlib 1\nlib 2", "", "app=1 lib=2"},
		{"the earlier repository", "app 1; Depends: lib\nlib 1", "lib 2", "app=1 lib=1"},
		{"a later constraint", "app 1; Depends: lib, tool\nlib 1\nlib 2\ntool 1; Depends: lib (<< 2)", "", "app=1 lib=1 tool=1"},
		{"a provided name", "app 1; Depends: virtual\nreal 1; Provides: virtual", "", "app=1 real=1"},
		{"what the machine has", "app 1; Depends: libc6 (>= 2), perl", "", "app=1"},
		{"a conflict found later", "app 1; Depends: one | two, tool\none 1; Conflicts: two\ntwo 1\ntool 1; Depends: two", "", "app=1 tool=1 two=1"},
		{"a version that is broken", "app 1; Depends: libb, liba\nliba 1; Breaks: libb (<< 2)\nlibb 1", "libb 2", "app=1 liba=1 libb=2"},
		{"a conflict with its own name", "app 1; Depends: mta\nmail 1; Provides: mta; Conflicts: mta", "", "app=1 mail=1"},
		{"a conflict with a provided name", "app 1; Depends: mail, a | b\nmail 1; Provides: mta\na 1; Conflicts: mta\nb 1", "", "app=1 b=1 mail=1"},
		{"an alternative that cannot be had", "app 1; Depends: a | b\na 1; Depends: absent\nb 1", "", "app=1 b=1"},
		{"a request for a provided name", "app64 1; Provides: app", "", "app64=1"},
		{"a request with two providers", "a 1; Provides: app\nb 1; Provides: app", "", "several packages provide app"},
		{"no way out", "app 1; Depends: a, b\na 1; Breaks: b\nb 1", "", "a 1 conflicts with b 1"},
		{"a missing package", "app 1; Depends: absent", "", "absent, for app"},
	} {
		dirs := []string{publish(t, debianCore+c.first), publish(t, c.second)}
		toolkit, err := Choose(readIndexes(t, dirs...), Request{ExtraPackages: []string{"app"}, Architecture: "amd64"})
		if err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		} else if err == nil && beyondCore(toolkit) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, beyondCore(toolkit), c.want)
		}
	}
}

func TestANewerBundlerGetsObjcopyAlone(t *testing.T) {
	for major, want := range map[string]bool{"15": false, "17": true} {
		packages := strings.ReplaceAll(debianCore+"llvm-15 1; Depends: libcurl4\nlibcurl4 1\n", "15", major)
		toolkit, err := Choose(readIndexes(t, publish(t, packages)), Request{Architecture: "amd64"})
		if err != nil {
			t.Fatal(err)
		}
		if has := slices.Contains(toolkit.Groups["core"].Packages, "llvm-"+major); has != want || toolkit.Packages["libcurl4"] != nil {
			t.Errorf("clang %s: got %s", major, beyondCore(toolkit))
		}
	}
}

func TestALibraryIsAGroupThatNeedsThoseItDependsOn(t *testing.T) {
	dir := publish(t, debianCore+`librocblas-dev 1; Source: rocblas; Depends: librocblas0
		librocblas0 1; Source: rocblas; Depends: libamdhip64-dev, libzstd1
		librocsolver-dev 1; Depends: librocblas0
		libzstd1 1`)
	toolkit, err := Choose(readIndexes(t, dir), Request{Components: []string{"rocsolver", "rocblas"}, Architecture: "amd64"})
	if err != nil {
		t.Fatal(err)
	}
	blas, solver := toolkit.Groups["rocblas"], toolkit.Groups["rocsolver"]
	if got := fmt.Sprint(blas.Packages, solver.Packages, solver.Needs); got != "[librocblas-dev librocblas0 libzstd1] [librocsolver-dev] [rocblas]" {
		t.Errorf("got %s", got)
	}
}

func TestTheSearchHasALimit(t *testing.T) {
	// Twelve pigeons do not fit into eleven holes, and only trying each way shows that.
	var pigeons []string
	var lines strings.Builder
	for pigeon := range 12 {
		pigeons = append(pigeons, fmt.Sprint("pigeon", pigeon))
		for hole := range 11 {
			fmt.Fprintf(&lines, "p%dh%d 1; Provides: pigeon%[1]d, hole%[2]d; Conflicts: hole%[2]d\n", pigeon, hole)
		}
	}
	dir := publish(t, debianCore+lines.String()+"app 1; Depends: "+strings.Join(pigeons, ", "))
	if _, err := Choose(readIndexes(t, dir), Request{ExtraPackages: []string{"app"}}); err == nil || !strings.Contains(err.Error(), "limit of 20000 attempts") {
		t.Errorf("got %v", err)
	}
}
