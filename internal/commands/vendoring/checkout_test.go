package vendoring

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestCheckoutWithCRLF(t *testing.T) {
	dir := writeTree(t, t.TempDir(), texts{"WORKSPACE": "workspace(name = \"w\")\n"})
	c := install(t, release(dir, "1"))
	for name, text := range readBack(t, dir, "") {
		writeTree(t, dir, texts{name: strings.ReplaceAll(text, "\n", "\r\n")})
	}
	if again := plan(t, release(dir, "1")); !again.Empty() {
		t.Errorf("it would change:\n%s", again.Diff())
	}
	install(t, release(dir, "2"))
	writeTree(t, dir, texts{c.into + "/LICENSE": "edited\r\n"})
	if _, err := Plan(release(dir, "2")); err == nil || strings.Count(err.Error(), "was changed") != 1 || !strings.Contains(err.Error(), "LICENSE") {
		t.Errorf("an edit gave %v", err)
	}
}

func TestRootLeavesTheTreeToItsOwner(t *testing.T) {
	const owner = 1234
	dir := writeTree(t, t.TempDir(), texts{"WORKSPACE": "workspace(name = \"w\")\n"})
	workspace := filepath.Join(dir, "WORKSPACE")
	if os.Chown(dir, owner, owner) != nil {
		t.Skip("only root can give a file away")
	}
	check(t, os.Chown(workspace, owner, owner+1))
	check(t, os.Chmod(workspace, 0o660))
	install(t, release(dir, "1"))
	install(t, release(dir, "2"))
	check(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		check(t, err)
		if stat := info.Sys().(*syscall.Stat_t); stat.Uid != owner || name == workspace && (stat.Gid != owner+1 || info.Mode() != 0o660) {
			t.Errorf("%s is %d:%d, with mode %v", name, stat.Uid, stat.Gid, info.Mode())
		}
		return nil
	}))
}
