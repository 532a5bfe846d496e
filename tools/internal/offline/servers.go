package offline

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ShutDown ends every server and removes the output bases.
func (b *Bazel) ShutDown() error { return b.removeOutputs("") }

// Recycle empties a workspace and makes its server forget all that it has fetched, loaded and built.
// The next test in that directory gets a clean state from a JVM that is already warm. All other servers end.
func (b *Bazel) Recycle(workspace string) error {
	realPath, err := filepath.EvalSymlinks(workspace)
	if err != nil {
		return err
	}
	// This is how Bazel names a workspace's output base.
	base := filepath.Join(b.outputRoot(), fmt.Sprintf("%x", md5.Sum([]byte(realPath))))
	if _, running := b.serverPID(base); !running {
		return errors.Join(b.ShutDown(), removeEntries(workspace))
	}
	// The directory itself stays, since Bazel restarts a server whose working directory is gone.
	return errors.Join(
		b.removeOutputs(base),
		removeEntries(workspace),
		b.clean(workspace),
		removeEntries(workspace),
		removeTree(filepath.Join(base, "external")),
	)
}

// clean drops a server's graph, action cache and outputs. It leaves the external repositories.
func (b *Bazel) clean(workspace string) error {
	if err := writeEmptyWorkspace(workspace); err != nil {
		return err
	}
	return b.run(workspace, "clean")
}

func writeEmptyWorkspace(dir string) error {
	return errors.Join(WriteFile(filepath.Join(dir, "MODULE.bazel"), ""), WriteFile(filepath.Join(dir, "WORKSPACE"), ""))
}

// run runs a short command in a workspace. It returns Bazel's output only as part of an error.
func (b *Bazel) run(workspace string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	argv := b.CommandLine(args...)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = workspace, []string{"HOME=" + b.dir, "JAVA_HOME=" + b.JavaHome(), "PATH=/usr/bin:/bin"}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("bazel %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

// removeOutputs removes the repository cache, and each output base with its server, except for one to keep.
func (b *Bazel) removeOutputs(keep string) error {
	dirs, err := filepath.Glob(filepath.Join(b.outputRoot(), "*"))
	problems := []error{err}
	for _, dir := range dirs {
		if dir != keep {
			problems = append(problems, b.kill(dir), removeTree(dir))
		}
	}
	return errors.Join(problems...)
}

// serverPID returns the process ID of an output base's server, and whether it is running.
func (b *Bazel) serverPID(base string) (pid int, running bool) {
	text, err := os.ReadFile(filepath.Join(base, "server/server.pid.txt"))
	if err != nil {
		return 0, false
	}
	if pid, err = strconv.Atoi(strings.TrimSpace(string(text))); err != nil {
		return 0, false
	}
	// The file outlives a server that crashed, and another process may have its ID by now.
	commandLine, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return pid, err == nil && strings.Contains(string(commandLine), "--output_user_root="+b.outputRoot()+"\x00")
}

// kill ends an output base's server at once. "bazel shutdown" would take two seconds.
func (b *Bazel) kill(base string) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		pid, running := b.serverPID(base)
		if !running {
			return nil
		}
		if err := syscall.Kill(pid, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
			return err
		}
	}
	return fmt.Errorf("the Bazel server of %s does not end", base)
}

// removeEntries empties a directory.
func removeEntries(dir string) error {
	entries, err := os.ReadDir(dir)
	problems := []error{err}
	for _, entry := range entries {
		problems = append(problems, removeTree(filepath.Join(dir, entry.Name())))
	}
	return errors.Join(problems...)
}

// removeTree removes a tree even if it has read-only directories, as Bazel's outputs do.
func removeTree(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	return errors.Join(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	}), os.RemoveAll(root))
}
