package e2e

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// publicFiles are the patterns of the files in bzl/private that other repositories load, in place or as a copy.
var publicFiles = []string{"for_generated_repositories/*.bzl", "templates/cc_*.bzl", "templates/hub/*.bzl", "templates/*/build_defs.bzl"}

// toolkitData is what rocm_config writes for a toolkit that is off. It is only ever copied into a toolkit's repository.
const toolkitData = "off/config.bzl"

// TestPrivateFilesDeclareVisibility reads the declarations. testdata/bazel/load_visibility.txtar shows that Bazel enforces them.
func TestPrivateFilesDeclareVisibility(t *testing.T) {
	root := filepath.Join(checkout, "bzl/private")
	check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".bzl" || name == toolkitData {
			return err
		}
		want := `visibility("private")`
		for _, pattern := range publicFiles {
			if matches, _ := path.Match(pattern, name); matches {
				want = `visibility("public")`
			}
		}
		if !strings.Contains(ReadFile(t, filepath.Join(root, name)), "\n"+want+"\n") {
			t.Errorf("bzl/private/%s lacks the line %s", name, want)
		}
		return nil
	}))
}
