// Package process starts compilers, and reads and writes their response files.
package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/envvar"
)

// A Command is a program to run.
type Command struct {
	Args []string
	// Env has NAME=VALUE entries to add to this process's variables, and Unset the variables that the program must not see.
	Env   []string
	Unset []envvar.Name
	// Stdin is its input, for Run.
	Stdin string
	// Stdout is a file to send its output to, for Exec.
	Stdout string
	// Reread are file descriptors that hold a source, which each of clang's passes must read from its start, for Exec.
	Reread []int
}

// String is the command as a shell would take it.
func (c Command) String() string {
	if c.Stdout == "" {
		return words.Join(c.Args)
	}
	return words.Join(c.Args) + " >" + words.Quote(c.Stdout)
}

// A Result is what a program printed, and whether it accepted its input.
type Result struct {
	Stdout, Stderr string
	// Refused is set if the exit status was 1, which is how a compiler ends after an error message.
	Refused bool
}

// ErrReported means that a program failed, and that its own message has been printed.
var ErrReported = errors.New("the compiler failed")

// mallocTunables make glibc's malloc grow the heap in large steps, and in huge pages. A small compile then takes about
// a tenth less time, because it has fewer page faults. An older glibc ignores the tunables that it does not know.
const mallocTunables = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000:" +
	"glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x10000000"

// WorkingDir is the name under which a child knows its working directory, so that it writes no sandbox's path
// into its results. Bazel's C++ rules set the same.
const WorkingDir = "/proc/self/cwd"

// Run runs the command and waits for it. If this process is killed, the command and its children are killed too.
//
// A program that is killed, crashes or cannot write its output has said nothing about its input. That is an
// error and no Result, so that no caller takes it for an answer and no cache keeps it.
func (c Command) Run() (Result, error) {
	args := c.Args
	if needsResponseFile(args) {
		file, err := os.CreateTemp("", "rocm_config")
		if err != nil {
			return Result{}, err
		}
		defer func() { _ = os.Remove(file.Name()) }()
		_, err = file.WriteString(responseText(args[1:]))
		if err := errors.Join(err, file.Close()); err != nil {
			return Result{}, err
		}
		args = []string{args[0], "@" + file.Name()}
	}
	var stdout, stderr bytes.Buffer
	child := exec.Command(args[0], args[1:]...)
	// exec.Cmd keeps the last value of a variable, so a user's own tunables win.
	child.Env = slices.Concat([]string{mallocTunables}, c.environ(), []string{"PWD=" + WorkingDir})
	child.Stdin, child.Stdout, child.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
	err := runWithLifeline(child)
	result := Result{Stdout: stdout.String(), Stderr: stderr.String()}
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return result, nil
	case !hasExited:
		return Result{}, c.startError(err)
	case exit.ExitCode() == 1 && !isMachineFailure(result.Stderr):
		result.Refused = true
		return result, nil
	}
	return Result{}, fmt.Errorf("%s failed (%w)\n%s", c.Args[0], err, strings.TrimSpace(result.Stderr))
}

// Crashed reports whether an error of Run is a fault of the program itself. An abort is none, since that is also how LLVM runs out of memory.
func Crashed(err error) bool {
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if !hasExited {
		return false
	}
	status, _ := exit.Sys().(syscall.WaitStatus) // it has that type on every Unix
	return slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGILL, syscall.SIGTRAP}, status.Signal())
}

// machineFailures are what gcc, clang and lld print when they exit with 1 for a reason other than their input.
var machineFailures = []string{
	"No space left on device", "Disk quota exceeded", "File too large", "Cannot allocate memory", "out of memory", "Too many open files",
	"Input/output error", "unable to make temporary file", "unable to open output file", "unable to execute command", "failed due to signal",
	"signal terminated program",
}

func isMachineFailure(stderr string) bool {
	for line := range strings.Lines(stderr) {
		// A quoted line of source has no "error", or has a place before it.
		_, message, isError := strings.Cut(line, "error: ")
		if isError && slices.ContainsFunc(machineFailures, func(text string) bool { return strings.Contains(message, text) }) {
			return true
		}
	}
	return !strings.Contains(stderr, "error")
}

// Output runs a command that must succeed, and returns its standard output.
func (c Command) Output() (string, error) {
	result, err := c.Run()
	if result.Refused {
		err = fmt.Errorf("%s failed:\n%s", c, strings.TrimSpace(result.Stderr))
	}
	return result.Stdout, err
}

// runWithLifeline runs a child that cannot outlive this process. Pdeathsig does not reach the cc1 that clang starts.
// So the child inherits a pipe whose write end only this process holds. When that closes, Linux sends SIGKILL to
// the child's whole process group.
func runWithLifeline(child *exec.Cmd) error {
	var lifeline [2]int
	if err := unix.Pipe2(lifeline[:], unix.O_CLOEXEC); err != nil {
		return err
	}
	readEnd := os.NewFile(uintptr(lifeline[0]), "lifeline")
	defer func() { _, _ = readEnd.Close(), unix.Close(lifeline[1]) }()
	fcntl := func(command, value int) { _, _ = unix.FcntlInt(uintptr(lifeline[0]), command, value) } // the compile works without it
	child.ExtraFiles = []*os.File{readEnd}
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread() // Pdeathsig follows the thread
	defer runtime.UnlockOSThread()
	if err := child.Start(); err != nil {
		return err
	}
	fcntl(unix.F_SETSIG, int(unix.SIGKILL))
	fcntl(unix.F_SETOWN, -child.Process.Pid)
	fcntl(unix.F_SETFL, unix.O_ASYNC)
	defer fcntl(unix.F_SETFL, 0)
	return child.Wait()
}

func (c Command) startError(err error) error {
	return fmt.Errorf("cannot start %s: %w. If it was moved or removed, have Bazel configure ROCm again", c.Args[0], err)
}

func (c Command) environ() []string {
	kept := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		isReplaced := slices.ContainsFunc(c.Env, func(added string) bool { return strings.HasPrefix(added, name+"=") })
		return isReplaced || slices.Contains(c.Unset, envvar.Name(name))
	})
	return append(kept, c.Env...)
}
