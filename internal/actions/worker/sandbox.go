package worker

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"strconv"
	"syscall"
)

// sandboxes holds a directory for each worker, by its process ID.
const sandboxes = "bazel-out/_tmp/hip_workers"

// workDir is where an action runs, inside its worker's directory. It has a parent of its own, since an input's path may start with "../".
const workDir = "execroot"

// A Sandbox is a tree of links to an action's inputs. Bazel runs workers in the execution root,
// where a compiler would find undeclared files, some of them in place of declared ones.
//
// It differs from Bazel's own sandbox in cost: links stay for the next action, and one link can
// stand for a whole directory.
//
// Its links lead into the user's source tree. Every change is therefore made through an os.Root,
// which refuses a path that leaves the worker's directory.
type Sandbox struct {
	execRoot, dir string
	// links holds the paths that have a link, or is nil if the directory's content is unknown.
	links map[string]bool
}

// NewSandbox returns an empty sandbox, and removes those of workers that were killed.
func NewSandbox() (*Sandbox, error) {
	execRoot, err := syscall.Getwd()
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(sandboxes) // it may not exist yet
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = os.RemoveAll(path.Join(sandboxes, entry.Name())) // another worker may be removing it too
		}
	}
	return &Sandbox{execRoot: execRoot, dir: path.Join(execRoot, sandboxes, strconv.Itoa(os.Getpid()))}, nil
}

// Run calls run in a directory that holds only links to these inputs and to the whole of each of dirs.
// A file that is written into one of dirs therefore lands in the execution root.
func (s *Sandbox) Run(inputs, dirs []string, run func()) error {
	if err := s.link(outermost(inputs, dirs)); err != nil {
		s.links = nil
		return fmt.Errorf("cannot fill the worker's sandbox %s: %w", s.dir, err)
	}
	if err := os.Chdir(path.Join(s.dir, workDir)); err != nil {
		return err
	}
	run()
	return os.Chdir(s.execRoot)
}

// outermost returns the paths that need a link. One that lies below another is reached through that one's link.
func outermost(inputs, dirs []string) map[string]bool {
	all := make(map[string]bool, len(inputs))
	for _, dir := range dirs {
		all[path.Clean(dir)] = true
	}
	for _, input := range inputs {
		all[path.Clean(input)] = true
	}
	maps.DeleteFunc(all, func(name string, _ bool) bool {
		for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
			if all[dir] {
				return true
			}
		}
		return false
	})
	return all
}

func (s *Sandbox) link(wanted map[string]bool) error {
	if _, err := os.Stat(s.dir); err != nil || s.links == nil {
		s.links = nil
		if err := errors.Join(os.RemoveAll(s.dir), os.MkdirAll(path.Join(s.dir, workDir), 0o777)); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name := range s.links {
		if !wanted[name] {
			err = errors.Join(err, removeLink(root, path.Join(workDir, name)))
		}
	}
	for name := range wanted {
		if !s.links[name] {
			err = errors.Join(err, addLink(root, path.Join(workDir, name), path.Join(s.execRoot, name)))
		}
	}
	s.links = wanted
	return err
}

// removeLink removes a link, and the directories that were there only for it.
func removeLink(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != workDir && dir != "."; dir = path.Dir(dir) {
		if root.Remove(dir) != nil {
			break // it holds other links
		}
	}
	return nil
}

func addLink(root *os.Root, name, target string) error {
	if root.Symlink(target, name) == nil {
		return nil
	}
	// The directory is missing, or an earlier action has left a file of its own here.
	return errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name), root.Symlink(target, name))
}
