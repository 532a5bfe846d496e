package host

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"rules_rocm/internal/format/binfmt"
)

// errPlaceholder replaces binfmt.ErrNotELF for a file that only stands in for a library, as in a directory
// that describes a machine. Such a file is not reported as damaged.
var errPlaceholder = errors.New("not an ELF file")

// memory is the file system of a snapshot. Its keys are paths without symlinks in their directories.
type memory map[string]*node

type node struct {
	mode     fs.FileMode
	children []string
	target   string
	text     *string
	library  *binfmt.Library
	notELF   bool
	cache    binfmt.LoaderCache
	producer string
	device   *Device
	failure  error // the error that reading it returns
}

// add returns the node at p, making it and the directories above it where they are missing.
func (m memory) add(p string, mode fs.FileMode) *node {
	if n := m[p]; n != nil {
		return n
	}
	m[p] = &node{mode: mode}
	if p != "/" {
		parent := m.add(path.Dir(p), fs.ModeDir)
		parent.children = append(parent.children, path.Base(p))
	}
	return m[p]
}

// remove deletes p and everything in it. It does not delete the root.
func (m memory) remove(p string) {
	n := m[p]
	if n == nil || p == "/" {
		return
	}
	children := n.children
	n.children = nil
	for _, child := range children {
		m.remove(path.Join(p, child))
	}
	parent := m[path.Dir(p)]
	parent.children = slices.DeleteFunc(parent.children, func(name string) bool { return name == path.Base(p) })
	delete(m, p)
}

// readable returns the node at p, or the error that reading it gives.
func (m memory) readable(p string) (*node, error) {
	if _, err := m.lstat(p); err != nil {
		return nil, err
	}
	return m[p], m[p].failure
}

func (m memory) lstat(p string) (Info, error) {
	if n := m[p]; n != nil {
		return Info{Mode: n.mode}, nil
	}
	if parent := m[path.Dir(p)]; parent != nil && parent.mode.IsDir() && parent.failure != nil {
		return Info{}, parent.failure
	}
	return Info{}, syscall.ENOENT
}

func (m memory) readlink(p string) (string, error) {
	if n := m[p]; n != nil && n.mode == fs.ModeSymlink {
		return n.target, nil
	}
	return "", syscall.EINVAL
}

func (m memory) names(p string) ([]string, error) {
	n, err := m.readable(p)
	if err != nil {
		return nil, err
	}
	return n.children, nil
}

func (m memory) read(p string, _ int) ([]byte, error) {
	n, err := m.readable(p)
	if err != nil || n.text == nil {
		return nil, err
	}
	return []byte(*n.text), nil
}

func (m memory) library(p string) (binfmt.Library, error) {
	n, err := m.readable(p)
	if err != nil {
		return binfmt.Library{}, err
	}
	if n.notELF {
		return binfmt.Library{}, binfmt.ErrNotELF
	} else if n.library == nil {
		return binfmt.Library{}, errPlaceholder
	}
	return *n.library, nil
}

func (m memory) producer(p string) (string, error) {
	n, err := m.readable(p)
	if err != nil {
		return "", err
	}
	return n.producer, nil
}

func (m memory) device(p string) (Device, error) {
	n, err := m.readable(p)
	if err != nil {
		return Device{}, err
	}
	if n.device == nil {
		return Device{Mode: 0o666, Usable: true}, nil
	}
	return *n.device, nil
}
