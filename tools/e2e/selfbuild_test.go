package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"rules_rocm/internal/fixture/testenv"
)

// TestSelfBuild builds and tests the project with rules_go.
func TestSelfBuild(t *testing.T) {
	onlyBeforeRelease(t)
	b := newBazel(t, flavors["7/bzlmod"])
	b.Sources["gazelle"] = testenv.Need(t, testenv.Gazelle)
	b.Sources["rules_go"] = rulesGoSource(t)
	script("testdata/self_build.txtar").run(t, b)
}

// rulesGoSource returns a copy of the rules_go that go.mod names.
func rulesGoSource(t *testing.T) string {
	t.Helper()
	module, err := goCommand("list", "-m", "-f", "{{.Dir}}", "github.com/bazelbuild/rules_go")
	check(t, err)
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(module)))
	// A Go module has no executable files, and rules_go runs some of its scripts.
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".sh" {
			return err
		}
		return os.Chmod(path, 0o755)
	}))
	return dir
}
