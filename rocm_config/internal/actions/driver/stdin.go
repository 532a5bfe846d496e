package driver

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Clang reads a HIP source once for the host and once for each GPU target. From a pipe only the first
// pass would get it, and the others would compile an empty file without complaint.

// maxPipedSource is far above the size of any source, even a preprocessed one.
const maxPipedSource = 256 << 20

// descriptor returns the descriptor that an operand names, such as 0 for "-".
func (a argument) descriptor() (int, bool) {
	if a[0] == "-" || a[0] == "/dev/stdin" {
		return 0, true
	}
	for _, dir := range []string{"/dev/fd/", "/proc/self/fd/"} {
		if number, ok := strings.CutPrefix(a[0], dir); ok {
			fd, err := strconv.Atoi(number)
			return fd, err == nil
		}
	}
	return 0, false
}

// asFile names a descriptor so that each pass opens it anew. For "-", quoted includes are looked for in the working directory.
func (a argument) asFile() []string {
	if a[0] == "-" {
		return []string{"-iquote", ".", "/dev/stdin"}
	}
	return a
}

// makeRereadable replaces a descriptor by a file in memory with the same content.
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
	} else if len(text) > maxPipedSource {
		return fmt.Errorf("the source on standard input is larger than the limit of %d MiB: give it as a file", maxPipedSource>>20)
	}
	file, err := memoryFile(string(text))
	if err != nil {
		return err
	}
	return unix.Dup3(file, fd, 0)
}
