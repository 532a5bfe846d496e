package driver

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestLearnedLayoutGivesTheBundlersBytes(t *testing.T) {
	for _, bundler := range []string{"clang-offload-bundler-15", "clang-offload-bundler-19"} {
		t.Run(bundler, func(t *testing.T) {
			if _, err := exec.LookPath(bundler); err != nil && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			dir := t.TempDir()
			run := func(s *Settings, program string, sizes ...int) []byte {
				t.Helper()
				cmd := Command{Args: []string{
					program, "-type=o", "-bundle-align=4096", "-input=/dev/null", "-output=" + filepath.Join(dir, "bundle"),
					"-targets=host-x86_64-unknown-linux,hipv4-amdgcn-amd-amdhsa--gfx1030,hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
				}}
				for i, size := range sizes {
					letter := string(rune('a' + i))
					if err := os.WriteFile(filepath.Join(dir, letter), []byte(strings.Repeat(letter, size)), 0o666); err != nil {
						t.Fatal(err)
					}
					cmd.Args = append(cmd.Args, "-input="+filepath.Join(dir, letter))
				}
				bundle, status, err := s.runBundler(cmd)
				if status != 0 || err != nil {
					t.Fatalf("%s with sizes %v: status %d, %v", program, sizes, status, err)
				}
				return bundle
			}
			worker := &Settings{}
			run(worker, bundler, 10, 20)
			for _, sizes := range [][]int{{1, 1}, {4095, 4096}, {4096, 4097}, {4097, 1}, {100_000, 8192}} {
				if !bytes.Equal(run(worker, "/no/second/start", sizes...), run(&Settings{}, bundler, sizes...)) {
					t.Errorf("with sizes %v, the bundle is not the bundler's", sizes)
				}
			}
		})
	}
}
