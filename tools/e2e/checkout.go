package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rules_rocm/internal/fixture/testenv"
)

var (
	checkout string // the top of the repository
	binDir   string // the programs on every script's PATH
)

// Main is the TestMain of a package in tools that runs scripts.
func Main(m *testing.M) {
	var err error
	if checkout, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	if binDir, err = os.MkdirTemp("", "rules_rocm-bin"); err != nil {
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

// testedPaths are the parts of the checkout that a test may depend on. The manual is not among them.
var testedPaths = strings.Fields("bzl e2e examples internal rocm_config rocm_lock testdata tools BUILD.bazel MODULE.bazel embed.go embed_files.go go.mod go.sum")

// dependOnCheckout looks at each of their files. "go test" reuses a result until a file that the test process itself
// looked at changes, and it does not see what Bazel and "go build" read.
func dependOnCheckout() error {
	var problems []error
	for _, name := range testedPaths {
		problems = append(problems, filepath.WalkDir(filepath.Join(checkout, name), func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Lstat(path)
			}
			return err
		}))
	}
	return errors.Join(problems...)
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

// ReadFile returns the text of a file, whose path is absolute or starts at the top of the checkout.
func ReadFile(t *testing.T, path string) string {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(checkout, path)
	}
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

// Checkout returns the top of the checkout.
func Checkout() string { return checkout }
