package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// Exec replaces this process by the command, so that the exit status and any signal are the command's.
func (c Command) Exec() error {
	for _, fd := range c.Reread {
		if err := makeRereadable(fd); err != nil {
			return err
		}
	}
	if c.Stdout != "" {
		fd, err := unix.Open(c.Stdout, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC|unix.O_APPEND, 0o666)
		if err == nil {
			err = moveDescriptor(fd, unix.Stdout)
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", c.Stdout, err)
		}
	}
	args := c.Args
	if needsResponseFile(args) { // nothing would be left to remove a file on disk
		fd, err := memoryFile([]byte(responseText(args[1:])))
		if err != nil {
			return err
		}
		args = []string{args[0], fmt.Sprint("@/proc/self/fd/", fd)}
	}
	program, err := exec.LookPath(args[0])
	if err == nil {
		err = unix.Exec(program, args, c.environ())
	}
	return c.startError(err)
}

// maxPipedSource is far above the size of any source, even a preprocessed one.
const maxPipedSource = 256 << 20

// makeRereadable replaces a descriptor by a file in memory with the same content. Clang reads a HIP source once for the
// host and once for each GPU target. From a pipe only the first pass would get it, and the others would compile an empty file.
func makeRereadable(fd int) error {
	copied, err := unix.Dup(fd)
	if err != nil {
		return fmt.Errorf("reading the source from descriptor %d: %w", fd, err)
	}
	source := os.NewFile(uintptr(copied), "standard input")
	defer func() { _ = source.Close() }()
	text, err := io.ReadAll(io.LimitReader(source, maxPipedSource+1))
	if err != nil {
		return err
	}
	if len(text) > maxPipedSource {
		return fmt.Errorf("the source on standard input is larger than the limit of %d MiB: give it as a file", maxPipedSource>>20)
	}
	file, err := memoryFile(text)
	if err != nil {
		return err
	}
	return moveDescriptor(file, fd)
}

func moveDescriptor(fd, number int) error {
	if fd == number {
		return nil
	}
	return errors.Join(unix.Dup3(fd, number, 0), unix.Close(fd))
}

func memoryFile(content []byte) (int, error) {
	fd, err := unix.MemfdCreate("rocm_config", 0)
	if err == nil {
		_, err = unix.Pwrite(fd, content, 0)
	}
	return fd, err
}
