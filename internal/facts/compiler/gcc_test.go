package compiler

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/loader"
)

func machine(t *testing.T, files ...string) *host.Host {
	t.Helper()
	h, err := host.FromSnapshot([]byte("rocm_config snapshot 1\n" + strings.Join(files, "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestDefaultGCCOfClang(t *testing.T) {
	cpu, _, _ := strings.Cut(loader.Triplets()[0], "-")
	triple := cpu + "-pc-linux-gnu"
	gcc := func(prefix, release string) string { return prefix + "/lib/gcc/" + triple + "/" + release }
	toolset := func(name, release string) string { return gcc("/opt/rh/"+name+"/root/usr", release) }
	for name, c := range map[string]struct {
		want, other, config string
	}{
		"the newest":                          {want: gcc("/usr", "13"), other: gcc("/usr", "9")},
		"clang's prefix before the system":    {want: gcc("/llvm", "9"), other: gcc("/usr", "13")},
		"a bare major before a full number":   {want: gcc("/usr", "12"), other: gcc("/usr", "12.2.0")},
		"a toolset before the system":         {want: toolset("gcc-toolset-12", "12"), other: gcc("/usr", "14")},
		"a devtoolset":                        {want: toolset("devtoolset-9", "9"), other: gcc("/usr", "4.8.5")},
		"no toolset that clang does not list": {want: gcc("/usr", "11"), other: toolset("gcc-toolset-14", "14")},
		"no GCC for musl":                     {want: gcc("/usr", "12"), other: "/usr/lib/gcc/" + cpu + "-linux-musl/14"},
		"Gentoo's gcc-config": {
			want: gcc("/usr", "13"), other: gcc("/usr", "14"), config: "text /etc/env.d/gcc/config-" + triple + " CURRENT=" + triple + "-13",
		},
	} {
		h := machine(t, "file "+c.want+"/crtbegin.o", "file "+c.other+"/crtbegin.o", c.config)
		if got := PickedGCC(h, "/llvm"); string(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestGCCHeaders(t *testing.T) {
	const gentoo = "/usr/lib/gcc/x86_64-pc-linux-gnu/4.9.4"
	for name, c := range map[string]struct {
		gcc          GCC
		want, others []string
	}{
		"Debian": {
			gcc:  "/usr/lib/gcc/x86_64-linux-gnu/12",
			want: []string{"/usr/include/c++/12", "/usr/include/x86_64-linux-gnu/c++/12", "/usr/include/c++/12/backward"},
		},
		"a cross compiler beside a native one": {
			gcc:    "/usr/lib/gcc-cross/aarch64-linux-gnu/12",
			want:   []string{"/usr/aarch64-linux-gnu/include/c++/12", "/usr/aarch64-linux-gnu/include/c++/12/aarch64-linux-gnu"},
			others: []string{"/usr/include/c++/12"},
		},
		"Gentoo, with the full version": {gcc: gentoo, want: []string{gentoo + "/include/g++-v4.9.4"}},
	} {
		h := machine(t, "dir "+strings.Join(slices.Concat(c.want, c.others), "\ndir "))
		if diff := cmp.Diff(c.want, c.gcc.Headers(h)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
