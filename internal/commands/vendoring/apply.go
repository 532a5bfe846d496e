package vendoring

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// stagingDir holds new files until all of them are written. It is inside the
// tree so that they can be renamed into place.
const stagingDir = ".rules_rocm.tmp"

// step is one operation on the file system. The tree builds between any two steps.
type step func() error

// Apply makes the change. If it fails or is killed, every file of the tree is
// either old or new, nothing refers to a copy that is not there, and a rerun
// with the same options finishes the work.
func (c *Change) Apply() (err error) {
	if c.Empty() {
		return nil
	}
	lock, err := os.Open(c.dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	// Any other error means a file system without locks, which is no reason to stop.
	if errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return fmt.Errorf("another rocm_config vendor is writing to %s: wait for it to end", c.dir)
	}
	if err := c.checkUnchanged(); err != nil {
		return err
	}
	for _, run := range c.steps(exchange) {
		if err := run(); err != nil {
			return errors.Join(fmt.Errorf("%w: the tree is still consistent; remove the cause and run again", err), c.clearStaging())
		}
	}
	return nil
}

func (c *Change) abs(names ...string) string {
	return filepath.Join(c.dir, filepath.Join(names...))
}

func (c *Change) clearStaging() error { return os.RemoveAll(c.abs(stagingDir)) }

// checkUnchanged keeps Apply from overwriting what was written since Plan.
func (c *Change) checkUnchanged() error {
	changed := func(name string) error {
		return fmt.Errorf("%s changed while the update was being planned: run again", name)
	}
	for _, e := range c.edits {
		now, err := os.ReadFile(c.abs(e.name))
		if e.created != errors.Is(err, fs.ErrNotExist) || !bytes.Equal(now, e.before) {
			return changed(e.name)
		}
	}
	if c.present.exists() {
		now, err := readInstalled(c.dir, c.into)
		if err != nil || !maps.Equal(now.modes, c.present.modes) || !maps.EqualFunc(now.files, c.present.files, bytes.Equal) {
			return changed(c.into)
		}
	}
	return nil
}

// steps returns the operations in order. Everything that can run out of space comes first. Then the copy is put in
// place, and last the files that refer to it.
func (c *Change) steps(swap func(a, b string) error) []step {
	stagedCopy := c.abs(stagingDir, "copy")
	stagedEdit := func(i int) string { return c.abs(stagingDir, strconv.Itoa(i)) }
	copyChanges := len(c.present.outdated(c.want))+len(c.present.obsolete(c.want)) > 0

	steps := []step{c.clearStaging}
	if copyChanges {
		for _, name := range c.want.paths() {
			steps = append(steps, func() error { return writeNew(filepath.Join(stagedCopy, name), c.want[name], modeOf(name)) })
		}
	}
	for i, e := range c.edits {
		steps = append(steps, func() error { return c.stageEdit(e, stagedEdit(i)) })
	}
	switch {
	case !c.present.exists():
		steps = append(steps, func() error { return move(stagedCopy, c.abs(c.into)) })
	case copyChanges:
		steps = append(steps, c.upgradeSteps(stagedCopy, swap)...)
	}
	for i, e := range c.edits {
		steps = append(steps, func() error { return move(stagedEdit(i), c.abs(e.name)) })
	}
	return append(steps, c.clearStaging)
}

// upgradeSteps swaps the staged copy with the present one atomically. NFS and the layers of a container image cannot do
// that, so there it replaces one file at a time.
func (c *Change) upgradeSteps(staged string, swap func(a, b string) error) []step {
	swapped := false
	steps := []step{func() error {
		swapped = c.linkUserFiles(staged) == nil && swap(staged, c.abs(c.into)) == nil
		return nil
	}}
	unlessSwapped := func(run step) {
		steps = append(steps, func() error {
			if swapped {
				return nil
			}
			return run()
		})
	}
	for _, name := range c.present.obsolete(c.want) {
		unlessSwapped(func() error { return c.remove(path.Join(c.into, name)) })
	}
	for _, name := range c.present.outdated(c.want) {
		unlessSwapped(func() error { return move(filepath.Join(staged, name), c.abs(c.into, name)) })
	}
	return steps
}

// linkUserFiles gives the staged copy the files that the user added to the present one.
func (c *Change) linkUserFiles(staged string) error {
	for _, name := range c.present.paths() {
		if _, wanted := c.want[name]; wanted || c.present.wasCopied(name) {
			continue
		}
		link := filepath.Join(staged, name)
		if err := makeDirs(filepath.Dir(link)); err != nil {
			return err
		}
		if err := os.Link(c.abs(c.into, name), link); err != nil {
			return err
		}
	}
	return nil
}

func (c *Change) stageEdit(e edit, staged string) error {
	if err := writeNew(staged, e.after, 0o644); err != nil || e.created {
		return err
	}
	info, err := os.Stat(c.abs(e.name))
	if err != nil {
		return err
	}
	giveOwnerOf(info, staged)
	return os.Chmod(staged, info.Mode().Perm())
}

// remove deletes a file of the tree, and the directories that this leaves empty.
func (c *Change) remove(name string) error {
	if err := os.Remove(c.abs(name)); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if unix.Rmdir(c.abs(dir)) != nil {
			break
		}
	}
	return nil
}

func writeNew(name string, data []byte, mode fs.FileMode) error {
	if err := makeDirs(filepath.Dir(name)); err != nil {
		return err
	}
	defer inheritOwner(name)
	return os.WriteFile(name, data, mode)
}

// move renames from over a file or an empty directory; os.Rename refuses the latter.
func move(from, to string) error {
	if err := makeDirs(filepath.Dir(to)); err != nil {
		return err
	}
	if err := unix.Rename(from, to); err != nil {
		return &fs.PathError{Op: "replace", Path: to, Err: err}
	}
	return nil
}

// exchange swaps two directories in one operation.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
