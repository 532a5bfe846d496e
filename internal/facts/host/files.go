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

	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/version"
)

// These limits are far above real use. docs/limits.md states them.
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

// fileSystem is a real or recorded file system. Except on the live machine, the directories in the paths that its
// methods get are never symlinks.
type fileSystem interface {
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
	entry := h.accessTo(p)
	if !entry.statDone {
		entry.statDone = true
		var at string
		if h.live {
			entry.info, entry.err = infoOf(os.Stat(p))
		} else if at, entry.err = h.locate(p); entry.err == nil {
			entry.info, entry.err = h.files.lstat(at)
		}
	}
	return entry.info, entry.err
}

// IsDir reports whether p leads to a directory.
func (h *Host) IsDir(p string) bool {
	info, err := h.Stat(p)
	return h.checkRead(p, err) && info.Mode.IsDir()
}

// IsFile reports whether p leads to a regular file. A FIFO or a device there is recorded as unreadable.
func (h *Host) IsFile(p string) bool {
	info, err := h.Stat(p)
	return h.checkRead(p, err) && !info.Mode.IsDir() && h.checkRead(p, checkRegular(info))
}

// Exists reports whether p exists. A dangling symlink does not.
func (h *Host) Exists(p string) bool {
	_, err := h.Stat(p)
	return h.checkRead(p, err)
}

func checkRegular(info Info) error {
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

// locateRegular is like locate, but fails unless p is a regular file. Opening a FIFO or a device could block.
func (h *Host) locateRegular(p string) (string, error) {
	info, err := h.Stat(p)
	if err == nil {
		err = checkRegular(info)
	}
	if err != nil {
		return "", err
	}
	return h.locate(p)
}

// ReadText returns a file as UTF-8 with "\n" line ends, however it was saved.
func (h *Host) ReadText(p string) (string, error) {
	at, err := h.locateRegular(p)
	if err != nil {
		return "", err
	}
	data, err := h.files.read(at, maxFileSize)
	entry := h.accessTo(p)
	entry.use, entry.unreadable = useText, err != nil
	return normalizeText(data), err
}

// Text is like ReadText, but records the error of an unreadable file instead of returning it.
func (h *Host) Text(p string) (string, bool) {
	text, err := h.ReadText(p)
	return text, h.checkRead(p, err)
}

// Library reads the dynamic section of a shared library or a program.
func (h *Host) Library(p string) (binfmt.Library, error) {
	at, err := h.locateRegular(p)
	if err != nil {
		return binfmt.Library{}, err
	}
	entry := h.accessTo(p)
	if entry.use != useLibrary {
		entry.use = useLibrary
		entry.library, entry.libraryErr = h.files.library(at)
		if errors.Is(entry.libraryErr, binfmt.ErrNotELF) && !h.live && !h.IsSnapshot() {
			entry.libraryErr = errPlaceholder
		}
	}
	return entry.library, entry.libraryErr
}

// BitcodeProducer returns the LLVM that wrote a bitcode file, or "" if that cannot be read.
func (h *Host) BitcodeProducer(p string) string {
	at, err := h.locateRegular(p)
	if err != nil {
		return ""
	}
	producer, err := h.files.producer(at)
	entry := h.accessTo(p)
	entry.use, entry.unreadable = useBitcode, err != nil
	return producer
}

// List returns the names in a directory that start with prefix, in version order.
func (h *Host) List(dir, prefix string) []string {
	if !h.IsDir(dir) {
		return nil
	}
	entry := h.accessTo(dir)
	if entry.use != useListing {
		entry.use = useListing
		var at string
		if at, entry.listErr = h.locate(dir); entry.listErr == nil {
			entry.names, entry.listErr = h.files.names(at)
		}
		if len(entry.names) > maxEntries {
			entry.names, entry.listErr = nil, fmt.Errorf("more entries than the limit of %d", maxEntries)
		}
		entry.unreadable = entry.listErr != nil
	}
	h.checkRead(dir, entry.listErr)
	if !slices.Contains(entry.prefixes, prefix) {
		entry.prefixes = append(entry.prefixes, prefix)
	}
	var names []string
	for _, name := range entry.names {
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
