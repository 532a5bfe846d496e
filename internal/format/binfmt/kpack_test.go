package binfmt

import (
	"slices"
	"strings"
	"testing"
)

const reference = "\x82\xabkernel_name\xa4a.so\xb2kpack_search_paths\x91\xbb../.kpack/a_@GFXARCH@.kpack"

func TestKpackSearchPaths(t *testing.T) {
	if got, err := KpackSearchPaths(strings.NewReader(reference + "\x00\x00")); err != nil || !slices.Equal(got, []string{"../.kpack/a_@GFXARCH@.kpack"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for size := range len(reference) {
		if got, err := KpackSearchPaths(strings.NewReader(reference[:size])); err == nil {
			t.Errorf("the first %d bytes gave %q", size, got)
		}
	}
}

func FuzzKpackSearchPaths(f *testing.F) {
	f.Add(reference)
	f.Fuzz(func(t *testing.T, section string) {
		paths, _ := KpackSearchPaths(strings.NewReader(section))
		for _, p := range paths {
			if !strings.Contains(section, p) {
				t.Errorf("%q is not in the section", p)
			}
		}
	})
}
