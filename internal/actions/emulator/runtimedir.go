package emulator

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const runtimeDirPrefix = "rocm_config-emulator-"

// newRuntimeDir makes a directory for one run. By default rocjitsu shares one directory among all
// runs of a user, so that tests side by side would swap configurations.
//
// Bazel removes what a test leaves in TEST_TMPDIR. Elsewhere, no process of ours remains to remove it.
// The program therefore inherits a lock on its directory, and each run removes the unlocked ones.
func newRuntimeDir() (string, error) {
	parent := os.Getenv("TEST_TMPDIR")
	underBazel := parent != ""
	if !underBazel {
		parent = os.TempDir()
		removeAbandoned(parent)
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, runtimeDirPrefix)
	if err == nil && !underBazel {
		// Where the file system has no locks, no other run can take this one either.
		_, _ = lock(dir)
	}
	return dir, err
}

// lock returns a descriptor that holds the lock on a directory, and that stays open across exec.
func lock(dir string) (int, error) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return 0, err
	}
	if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = unix.Close(fd)
		return 0, err
	}
	return fd, nil
}

// removeAbandoned removes the runtime directories whose programs have ended. A failure to remove
// one does not harm this run.
func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), runtimeDirPrefix) {
			continue
		}
		// A run takes its lock before it writes this file, so a directory without it may be just starting.
		dir := filepath.Join(parent, entry.Name())
		if _, err := os.Lstat(filepath.Join(dir, configPathFile)); err != nil {
			continue
		}
		if fd, err := lock(dir); err == nil {
			_ = os.RemoveAll(dir)
			_ = unix.Close(fd)
		}
	}
}
