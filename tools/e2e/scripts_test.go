package e2e

import (
	"os"
	"slices"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestReal(t *testing.T) {
	t.Parallel()
	for _, s := range scripts(t, "testdata/real") {
		t.Run(s.name(), func(t *testing.T) {
			s.run(t, nil)
		})
	}
}

func TestBazel(t *testing.T) {
	t.Parallel()
	for _, s := range scripts(t, "testdata/bazel") {
		t.Run(s.name(), func(t *testing.T) {
			t.Parallel()
			entries := s.header(t, "bazel")
			if len(entries) == 0 {
				t.Fatalf("%s has no line such as \"# bazel: 7/workspace 7/bzlmod\"", s)
			}
			if os.Getenv("RULES_ROCM_ALL_BAZELS") == "1" {
				entries = append(entries, s.header(t, "before a release")...)
			}
			for _, entry := range entries {
				f, known := flavors[entry]
				if !known {
					t.Fatalf("%s: unknown Bazel %q", s, entry)
				}
				t.Run(f.String(), func(t *testing.T) {
					if slices.Contains(s.header(t, "server"), "own") {
						s.run(t, newBazel(t, f))
					} else {
						s.runPooled(t, f)
					}
				})
			}
		})
	}
}
