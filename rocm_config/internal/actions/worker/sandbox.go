package worker

import (
	"errors"
	"os"
	"path"
	"strconv"
	"syscall"
)

// sandboxes holds a directory for each worker, by its process ID.
const sandboxes = "bazel-out/_tmp/hip_workers"

// A Sandbox is a tree of links to an action's inputs. Bazel runs workers in the execution root,
// where a compiler would find undeclared files, some of them in place of declared ones.
//
// It differs from Bazel's own sandbox in cost: links stay for the next action, and one link can
// stand for a whole directory.
type Sandbox struct {
	execRoot, root string
	links          map[string]bool
}

// NewSandbox returns an empty sandbox, and removes those of workers that were killed.
func NewSandbox() (*Sandbox, error) {
	execRoot, err := syscall.Getwd()
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(sandboxes) // it may not exist yet
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = os.RemoveAll(path.Join(sandboxes, entry.Name())) // another worker may be removing it too
		}
	}
	// The root has a parent of its own, since an input's path may start with "../".
	return &Sandbox{execRoot: execRoot, root: path.Join(execRoot, sandboxes, strconv.Itoa(os.Getpid()), "execroot")}, nil
}

// Run calls run in a directory that holds only links to these inputs and to the whole of each of dirs.
// A file that is written into one of dirs therefore lands in the execution root.
func (s *Sandbox) Run(inputs []Input, dirs []string, run func()) error {
	wanted := make(map[string]bool, len(inputs))
	for _, dir := range dirs {
		wanted[dir] = true
	}
	for _, input := range inputs {
		if !isWithinAny(input.Path, dirs) {
			wanted[input.Path] = true
		}
	}
	if err := s.link(wanted); err != nil {
		s.links = nil
		return err
	}
	if err := os.Chdir(s.root); err != nil {
		return err
	}
	run()
	return os.Chdir(s.execRoot)
}

func isWithinAny(file string, dirs []string) bool {
	for _, dir := range dirs {
		if len(file) > len(dir) && file[len(dir)] == '/' && file[:len(dir)] == dir {
			return true
		}
	}
	return false
}

func (s *Sandbox) link(wanted map[string]bool) error {
	if _, err := os.Stat(s.root); err != nil || s.links == nil {
		if s.links = nil; os.RemoveAll(path.Dir(s.root)) != nil {
			return errors.New("cannot empty the worker's sandbox " + s.root)
		}
	}
	for name := range s.links {
		if !wanted[name] {
			if err := os.Remove(path.Join(s.root, name)); err != nil {
				return err
			}
		}
	}
	for name := range wanted {
		if !s.links[name] {
			if err := replaceByLink(path.Join(s.execRoot, name), path.Join(s.root, name)); err != nil {
				return err
			}
		}
	}
	s.links = wanted
	return nil
}

// replaceByLink makes a link where an earlier action may have had a directory.
func replaceByLink(target, name string) error {
	if os.Symlink(target, name) == nil {
		return nil
	}
	return errors.Join(os.RemoveAll(name), os.MkdirAll(path.Dir(name), 0o777), os.Symlink(target, name))
}
