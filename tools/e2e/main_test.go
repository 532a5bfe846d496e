package e2e

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rules_rocm/tools/internal/testenv"
)

var (
	checkout string // the top of the repository
	binDir   string // the programs on every script's PATH
)

func TestMain(m *testing.M) {
	var err error
	if checkout, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	if binDir, err = os.MkdirTemp("", "rules_rocm-bin"); err != nil {
		log.Fatal(err)
	}
	// The property tests try the same cases in every run, unless -rapid.seed chooses others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := errors.Join(serverPool.close(), os.RemoveAll(binDir)); err != nil {
		log.Fatal(err)
	}
}

// installPrograms builds the programs of binDir, once for all tests.
var installPrograms = sync.OnceValue(func() error {
	if err := dependOnCheckout(); err != nil {
		return err
	}
	for _, pkg := range []string{"rocm_config", "tools/starlarkcheck"} {
		if _, err := goCommand("build", "-trimpath", "-buildvcs=false", "-o", binDir, "./"+pkg); err != nil {
			return err
		}
	}
	return os.Symlink(filepath.Join(testenv.Dir(), "lint/bin/buildifier"), filepath.Join(binDir, "buildifier"))
})

// dependOnCheckout looks at every file of the checkout. "go test" reuses a
// result until a file that the test process itself looked at changes, and it
// does not see what Bazel and "go build" read.
func dependOnCheckout() error {
	return filepath.WalkDir(checkout, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		_, err = os.Lstat(path)
		return err
	})
}

// goCommand runs go in the checkout and returns its output.
func goCommand(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir = checkout
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
