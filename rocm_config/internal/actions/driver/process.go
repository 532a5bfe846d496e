package driver

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"rules_rocm/rocm_config/internal/format/words"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// String is the command as a shell would take it.
func (c Command) String() string {
	if c.Stdout == "" {
		return words.Join(c.Args)
	}
	return words.Join(c.Args) + " >" + words.Quote(c.Stdout)
}

func (c Command) exec() error {
	for _, fd := range c.Reread {
		if err := makeRereadable(fd); err != nil {
			return err
		}
	}
	program, args, err := c.prepare()
	if err == nil {
		err = unix.Exec(program, args, c.environ())
	}
	return c.startError(err)
}

// runChild runs the command and waits for it. If the driver is killed, the command and its children are killed too.
func (c Command) runChild(stderr io.Writer) (int, error) {
	program, args, err := c.prepare()
	if err != nil {
		return 1, c.startError(err)
	}
	if len(args) < len(c.Args) { // prepare opened a response file, and a worker that leaked those would run out of descriptors
		fd, _ := strconv.Atoi(strings.TrimPrefix(args[1], memoryFilePrefix))
		defer func() { _ = unix.Close(fd) }()
	}
	var lifeline [2]int
	if err := errors.Join(unix.Pipe2(lifeline[:], unix.O_CLOEXEC), fcntl(lifeline[0], unix.F_SETFD, 0)); err != nil {
		return 1, err
	}
	defer func() { _, _ = unix.Close(lifeline[0]), unix.Close(lifeline[1]) }()
	// With PWD, the compiler writes no sandbox's path into the object. Bazel's C++ rules set the same.
	// exec.Cmd keeps the last value of a variable, so a user's own tunables win.
	env := slices.Concat([]string{mallocTunables}, c.environ(), []string{"PWD=/proc/self/cwd"})
	child := exec.Cmd{Path: program, Args: args, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: stderr}
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread() // Pdeathsig follows the thread
	defer runtime.UnlockOSThread()
	if err := child.Start(); err != nil {
		return 1, c.startError(err)
	}
	// Pdeathsig does not reach the cc1 that clang starts. Only the driver holds the pipe's write end, and when
	// that closes, Linux sends SIGKILL to the whole process group. If this setup fails, the compile still works.
	_ = errors.Join(
		fcntl(lifeline[0], unix.F_SETSIG, int(unix.SIGKILL)),
		fcntl(lifeline[0], unix.F_SETOWN, -child.Process.Pid),
		fcntl(lifeline[0], unix.F_SETFL, unix.O_ASYNC),
	)
	err = child.Wait()
	_ = fcntl(lifeline[0], unix.F_SETFL, 0)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal()), fmt.Errorf("%s was killed by a signal (%s)", program, status.Signal())
		}
		return exit.ExitCode(), nil
	}
	return 0, err
}

// mallocTunables make glibc's malloc grow the heap in large steps, and in huge pages. A small compile then takes about
// a tenth less time, because it has fewer page faults. An older glibc ignores the tunables that it does not know.
const mallocTunables = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000:glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x10000000"

func fcntl(fd, command, value int) error {
	_, err := unix.FcntlInt(uintptr(fd), command, value)
	return err
}

func (c Command) startError(err error) error {
	return fmt.Errorf("cannot start %s: %w. If it was moved or removed, have Bazel configure ROCm again", c.Args[0], err)
}

// maxLine is the length from which arguments go into a response file. Linux always accepts 128 KiB.
const maxLine = 100 << 10

// prepare finds the program, and sets up what it inherits: its streams, and a file in memory for a long command line.
func (c Command) prepare() (program string, args []string, err error) {
	if program, args = c.Args[0], c.Args; !strings.Contains(program, "/") {
		if program, err = exec.LookPath(program); err != nil {
			return "", nil, err
		}
	}
	if c.Stdin != "" {
		fd, err := memoryFile(c.Stdin)
		if err = errors.Join(err, moveDescriptor(fd, 0)); err != nil {
			return "", nil, err
		}
	}
	if c.Stdout != "" {
		fd, err := unix.Open(c.Stdout, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC|unix.O_APPEND, 0o666)
		if err == nil {
			err = moveDescriptor(fd, 1)
		}
		if err != nil {
			return "", nil, fmt.Errorf("writing %s: %w", c.Stdout, err)
		}
	}
	length := 0
	for _, arg := range args {
		length += len(arg) + 9 // its NUL and its pointer in argv
	}
	if length < maxLine {
		return program, args, nil
	}
	var text strings.Builder
	for _, arg := range args[1:] {
		text.WriteString(gccEscaped(arg) + "\n")
	}
	fd, err := memoryFile(text.String())
	return program, []string{args[0], fmt.Sprint(memoryFilePrefix, fd)}, err
}

const memoryFilePrefix = "@/proc/self/fd/"

// moveDescriptor gives a descriptor another number.
func moveDescriptor(fd, number int) error {
	if fd == number {
		return nil
	}
	return errors.Join(unix.Dup3(fd, number, 0), unix.Close(fd))
}

func memoryFile(text string) (int, error) {
	fd, err := unix.MemfdCreate("rocm_config", 0)
	if err == nil {
		_, err = unix.Pwrite(fd, []byte(text), 0)
	}
	return fd, err
}

func (c Command) environ() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(c.Unset, envvar.Name(name))
	})
}
