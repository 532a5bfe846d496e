package e2e

import (
	"os"
	"slices"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

// onlyBeforeRelease skips a test for which CI has no time.
func onlyBeforeRelease(t *testing.T) {
	t.Helper()
	if os.Getenv("RULES_ROCM_ALL_BAZELS") != "1" {
		t.Skip("it runs with RULES_ROCM_ALL_BAZELS=1")
	}
}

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
			always := s.header(t, "bazel")
			entries := slices.Concat(always, s.header(t, "before a release"))
			if len(entries) == 0 {
				t.Fatalf("%s has no line such as \"# bazel: 7/workspace 7/bzlmod\"", s)
			}
			for _, entry := range entries {
				f, known := flavors[entry]
				if !known {
					t.Fatalf("%s: unknown Bazel %q", s, entry)
				}
				t.Run(f.String(), func(t *testing.T) {
					if !slices.Contains(always, entry) {
						onlyBeforeRelease(t)
					}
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
