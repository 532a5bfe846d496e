package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"rules_rocm/internal/format/binfmt"
)

// disk is the real file system under the directory root. An empty root is the whole file system.
type disk struct{ root string }

// infoOf converts the result of a stat call. It keeps only the kinds of file that a snapshot can hold.
func infoOf(info fs.FileInfo, err error) (Info, error) {
	if err != nil {
		return Info{}, withoutPath(err)
	}
	kind := info.Mode().Type()
	if kind&^(fs.ModeDir|fs.ModeSymlink|fs.ModeNamedPipe) != 0 {
		kind = fs.ModeDevice
	}
	return Info{kind | info.Mode().Perm(), info.Size(), info.Sys().(*syscall.Stat_t).Gid}, nil
}

func (d disk) lstat(p string) (Info, error) { return infoOf(os.Lstat(d.root + p)) }

func (d disk) readlink(p string) (string, error) {
	target, err := os.Readlink(d.root + p)
	return target, withoutPath(err)
}

// open opens p for reading. O_NONBLOCK keeps it from waiting for the writer of a FIFO.
func (d disk) open(p string) (*os.File, error) {
	file, err := os.OpenFile(d.root+p, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, withoutPath(err)
}

// withFile opens p and returns what read makes of it.
func withFile[T bool | string | []byte | []string | binfmt.Library](d disk, p string, read func(*os.File) (T, error)) (result T, err error) {
	file, err := d.open(p)
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }()
	result, err = read(file)
	return result, withoutPath(err)
}

// names returns at most one name more than maxEntries, so that the caller can tell that there are too many.
func (d disk) names(p string) ([]string, error) {
	names, err := withFile(d, p, func(dir *os.File) ([]string, error) { return dir.Readdirnames(maxEntries + 1) })
	if errors.Is(err, io.EOF) { // the directory is empty
		return nil, nil
	}
	return names, err
}

// read applies the limit to the bytes that it gets, because sysfs does not report true sizes.
func (d disk) read(p string, limit int) ([]byte, error) {
	data, err := withFile(d, p, func(file *os.File) ([]byte, error) { return io.ReadAll(io.LimitReader(file, int64(limit)+1)) })
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return data, nil
}

func (d disk) library(p string) (binfmt.Library, error) {
	return withFile(d, p, func(file *os.File) (binfmt.Library, error) { return binfmt.ReadLibrary(file) })
}

func (d disk) producer(p string) (string, error) {
	return withFile(d, p, func(file *os.File) (string, error) {
		prefix := make([]byte, binfmt.ProducerPrefix)
		n, _ := file.ReadAt(prefix, 0) // a file that is too short has no producer
		return binfmt.Producer(prefix[:n]), nil
	})
}

// withoutPath drops the operation and the path from an error, because callers name the path themselves.
func withoutPath(err error) error {
	if wrapped, ok := errors.AsType[*os.PathError](err); ok {
		return wrapped.Err
	}
	return err
}
