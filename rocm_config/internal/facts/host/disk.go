package host

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"rules_rocm/rocm_config/internal/format/binfmt"
)

// disk is the real file system under a directory; "" is all of it.
type disk struct{ root string }

func infoOf(st *unix.Stat_t) Info {
	mode := fs.FileMode(st.Mode & 0o777)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	case unix.S_IFIFO:
		mode |= fs.ModeNamedPipe
	default:
		mode |= fs.ModeDevice
	}
	return Info{mode, st.Size, st.Gid}
}

// restarted repeats a system call that a signal interrupted, as can happen on network file systems.
func restarted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func statFollowing(p string) (Info, error) {
	var st unix.Stat_t
	err := restarted(func() error { return unix.Stat(p, &st) })
	return infoOf(&st), err
}

func (d disk) lstat(p string) (Info, error) {
	var st unix.Stat_t
	err := restarted(func() error { return unix.Lstat(d.root+p, &st) })
	return infoOf(&st), err
}

func (d disk) readlink(p string) (string, error) {
	target, err := os.Readlink(d.root + p)
	return target, cause(err)
}

// descriptor is an open file, without the poller that os.File would start for it.
type descriptor int

// using opens p for the time of a call. It never waits for a FIFO's writer.
func (d disk) using(p string, call func(descriptor) error) error {
	var fd int
	err := restarted(func() (err error) {
		fd, err = unix.Open(d.root+p, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	return call(descriptor(fd))
}

func (fd descriptor) ReadAt(buffer []byte, offset int64) (int, error) {
	for done := 0; done < len(buffer); {
		var n int
		err := restarted(func() (err error) {
			n, err = unix.Pread(int(fd), buffer[done:], offset+int64(done))
			return err
		})
		if err != nil {
			return done, err
		}
		if n == 0 {
			return done, io.EOF
		}
		done += n
	}
	return len(buffer), nil
}

func (d disk) names(p string) ([]string, error) {
	var names []string
	err := d.using(p, func(fd descriptor) error {
		buffer := make([]byte, 8<<10)
		for len(names) <= maxEntries {
			var n int
			err := restarted(func() (err error) {
				n, err = unix.ReadDirent(int(fd), buffer)
				return err
			})
			if err != nil || n == 0 {
				return err
			}
			_, _, names = unix.ParseDirent(buffer[:n], -1, names)
		}
		return nil
	})
	return names, err
}

// read does not trust a file's size, which sysfs makes up.
func (d disk) read(p string, limit int) ([]byte, error) {
	var data []byte
	err := d.using(p, func(fd descriptor) error {
		for chunk := 2048; len(data) <= limit; chunk = min(4*chunk, limit+1-len(data)) {
			start := len(data)
			data = append(data, make([]byte, chunk)...)
			n, err := fd.ReadAt(data[start:], int64(start))
			if data = data[:start+n]; errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		return tooLarge(limit)
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

func (d disk) library(p string) (binfmt.Library, error) {
	var lib binfmt.Library
	err := d.using(p, func(fd descriptor) (err error) {
		lib, err = binfmt.ReadLibrary(fd)
		return err
	})
	return lib, err
}

func (d disk) producer(p string) (string, error) {
	var producer string
	err := d.using(p, func(fd descriptor) error {
		prefix := make([]byte, binfmt.ProducerPrefix)
		n, _ := fd.ReadAt(prefix, 0) // too little gives no producer
		producer = binfmt.Producer(prefix[:n])
		return nil
	})
	return producer, err
}
