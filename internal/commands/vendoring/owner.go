package vendoring

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// giveOwnerOf gives a file the owner and group of model. Where that is not permitted, as for most users and on some
// mounts, the file keeps this process's owner, as after an editor has replaced it.
func giveOwnerOf(model fs.FileInfo, name string) {
	if stat, ok := model.Sys().(*syscall.Stat_t); ok && os.Lchown(name, int(stat.Uid), int(stat.Gid)) != nil {
		_ = os.Lchown(name, -1, int(stat.Gid))
	}
}

// inheritOwner gives a file that root created the owner of its directory, who could otherwise not change or remove it.
func inheritOwner(name string) {
	if parent, err := os.Stat(filepath.Dir(name)); err == nil && os.Geteuid() == 0 {
		giveOwnerOf(parent, name)
	}
}

// makeDirs is os.MkdirAll with inheritOwner.
func makeDirs(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := makeDirs(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	inheritOwner(dir)
	return nil
}
