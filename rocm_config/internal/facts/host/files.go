package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"rules_rocm/rocm_config/internal/format/binfmt"
	"rules_rocm/rocm_config/internal/format/version"
)

// These limits are far above real use. docs/installs.md states them.
const (
	maxFileSize     = 4 << 20
	maxSnapshotSize = 16 << 20
	maxEntries      = 200_000
	maxLinks        = 40
)

// Info describes a file.
type Info struct {
	Mode fs.FileMode
	Size int64
	GID  uint32
}

// tree is a real or recorded file system. Except on the live machine, the directories in the paths that its
// methods get are never symlinks.
type tree interface {
	lstat(p string) (Info, error)
	readlink(p string) (string, error)
	names(p string) ([]string, error)
	read(p string, limit int) ([]byte, error)
	library(p string) (binfmt.Library, error)
	cache(p string) (binfmt.LoaderCache, error)
	producer(p string) (string, error)
	device(p string) (Device, error)
}

// Absent reports whether an error only means that the path does not exist.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// Stat describes the file at p, following symlinks.
func (h *Host) Stat(p string) (Info, error) {
	q := h.question(p)
	if !q.answered {
		q.answered = true
		var at string
		if h.live {
			q.info, q.err = infoOf(os.Stat(p))
		} else if at, q.err = h.locate(p); q.err == nil {
			q.info, q.err = h.tree.lstat(at)
		}
	}
	return q.info, q.err
}

// IsDir reports whether p leads to a directory.
func (h *Host) IsDir(p string) bool {
	info, err := h.Stat(p)
	return h.ok(p, err) && info.Mode.IsDir()
}

// IsFile reports whether p leads to a regular file. A FIFO or a device there is recorded as unreadable.
func (h *Host) IsFile(p string) bool {
	info, err := h.Stat(p)
	return h.ok(p, err) && !info.Mode.IsDir() && h.ok(p, regular(info))
}

// Exists reports whether p exists. A dangling symlink does not.
func (h *Host) Exists(p string) bool {
	_, err := h.Stat(p)
	return h.ok(p, err)
}

func regular(info Info) error {
	switch {
	case info.Mode.IsRegular():
		return nil
	case info.Mode.IsDir():
		return errors.New("a directory, not a regular file")
	case info.Mode&fs.ModeNamedPipe != 0:
		return errors.New("a FIFO, not a regular file")
	}
	return errors.New("a device or socket, not a regular file")
}

// regularAt is like locate, but fails unless p is a regular file. Opening a FIFO or a device could block.
func (h *Host) regularAt(p string) (string, error) {
	info, err := h.Stat(p)
	if err == nil {
		err = regular(info)
	}
	if err != nil {
		return "", err
	}
	return h.locate(p)
}

// ReadText returns a file as UTF-8 with "\n" line ends, however it was saved.
func (h *Host) ReadText(p string) (string, error) {
	at, err := h.regularAt(p)
	if err != nil {
		return "", err
	}
	data, err := h.tree.read(at, maxFileSize)
	q := h.question(p)
	q.use, q.refused = useText, err != nil
	return decode(data), err
}

// Text is like ReadText, but records the error of an unreadable file instead of returning it.
func (h *Host) Text(p string) (string, bool) {
	text, err := h.ReadText(p)
	return text, h.ok(p, err)
}

// Library reads the dynamic section of a shared library or a program.
func (h *Host) Library(p string) (binfmt.Library, error) {
	at, err := h.regularAt(p)
	if err != nil {
		return binfmt.Library{}, err
	}
	q := h.question(p)
	if q.use != useLibrary {
		q.use = useLibrary
		q.library, q.libraryErr = h.tree.library(at)
		if errors.Is(q.libraryErr, binfmt.ErrNotELF) && !h.live && !h.IsSnapshot() {
			q.libraryErr = errPlaceholder
		}
	}
	return q.library, q.libraryErr
}

// Producer returns the LLVM that wrote a bitcode file, or "" if that cannot be read.
func (h *Host) Producer(p string) string {
	at, err := h.regularAt(p)
	if err != nil {
		return ""
	}
	producer, err := h.tree.producer(at)
	q := h.question(p)
	q.use, q.refused = useBitcode, err != nil
	return producer
}

// List returns the names in a directory that start with prefix, in version order.
func (h *Host) List(dir, prefix string) []string {
	if !h.IsDir(dir) {
		return nil
	}
	q := h.question(dir)
	if q.use != useListing {
		q.use = useListing
		var at string
		if at, q.listErr = h.locate(dir); q.listErr == nil {
			q.names, q.listErr = h.tree.names(at)
		}
		if len(q.names) > maxEntries {
			q.names, q.listErr = nil, fmt.Errorf("more entries than the limit of %d", maxEntries)
		}
		q.refused = q.listErr != nil
	}
	h.ok(dir, q.listErr)
	if !slices.Contains(q.prefixes, prefix) {
		q.prefixes = append(q.prefixes, prefix)
	}
	var names []string
	for _, name := range q.names {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, version.CompareNames)
	return names
}

// Newest returns the paths in dir whose names are prefix followed by a version, newest first.
func (h *Host) Newest(dir, prefix string) []string {
	var paths []string
	for _, name := range slices.Backward(h.List(dir, prefix)) {
		if rest := name[len(prefix):]; rest != "" && '0' <= rest[0] && rest[0] <= '9' {
			paths = append(paths, path.Join(dir, name))
		}
	}
	return paths
}
