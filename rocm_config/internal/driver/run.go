package driver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"rules_rocm/rocm_config/internal/envvar"
	"rules_rocm/rocm_config/internal/words"
)

// Run does what the arguments ask. Normally it becomes the compiler and does not return, so that
// the exit status and any signal are the compiler's own. Otherwise it returns an exit status.
func Run(s *Settings, args []string, getenv Getenv) (int, error) {
	args, err := expandParams(args)
	if err != nil {
		return 1, err
	}
	st := cutStep(args)
	all := parseArguments(st.args)
	if st.name == stepEmbed {
		if st.symbols, err = wantedSymbols(all.operands()); err != nil {
			return 1, err
		}
	}
	cmd, err := st.plan(s, getenv)
	switch {
	case err != nil:
		return 1, err
	case all.has(optionDryRun):
		_, err := fmt.Println(cmd.String())
		return 0, err
	case s.Verbose || all.has(optionLog) || getenv(envvar.Verbose) == "1" || strings.Trim(getenv(envvar.HIPCCVerbose), "0") != "":
		fmt.Fprintln(os.Stderr, cmd.String())
	}
	if st.declared != "" {
		return runAndCheck(s, st, cmd)
	}
	return 1, cmd.exec()
}

// String is the command as a shell would take it.
func (c Command) String() string {
	if c.Stdout == "" {
		return words.Join(c.Args)
	}
	return words.Join(c.Args) + " >" + words.Quote(c.Stdout)
}

func (c Command) exec() error {
	program, args, err := c.prepare()
	if err == nil {
		err = unix.Exec(program, args, c.environ())
	}
	return c.didNotStart(err)
}

// runAndCheck is for the steps that must look at what the compiler read, and so outlive it.
func runAndCheck(s *Settings, st step, c Command) (int, error) {
	program, args, err := c.prepare()
	if err != nil {
		return 1, c.didNotStart(err)
	}
	child := exec.Cmd{Path: program, Args: args, Env: c.environ(), Stdout: os.Stdout, Stderr: os.Stderr}
	err = child.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal()), fmt.Errorf("%s was killed by a signal (%s)", program, status.Signal())
		}
		return exit.ExitCode(), nil
	} else if err != nil {
		return 1, c.didNotStart(err)
	}
	return 0, checkHeaders(s, st, st.unused)
}

func (c Command) didNotStart(err error) error {
	return fmt.Errorf("cannot start %s: %w. If it was moved or removed, have Bazel configure ROCm again", c.Args[0], err)
}

// maxLine is the length from which arguments go into a file. Linux always takes 128 KiB.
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
		if err == nil && fd != 0 {
			err = unix.Dup3(fd, 0, 0)
		}
		if err != nil {
			return "", nil, err
		}
	}
	if c.Stdout != "" {
		fd, err := unix.Open(c.Stdout, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC|unix.O_APPEND|unix.O_CLOEXEC, 0o666)
		if err == nil {
			err = unix.Dup3(fd, 1, 0)
		}
		if err != nil {
			return "", nil, fmt.Errorf("writing %s: %w", c.Stdout, err)
		}
	}
	length := 0
	for _, arg := range args {
		length += len(arg) + 9 // its end, and its pointer
	}
	if length < maxLine {
		return program, args, nil
	}
	var text strings.Builder
	for _, arg := range args[1:] {
		text.WriteString(gccEscaped(arg) + "\n")
	}
	fd, err := memoryFile(text.String())
	return program, []string{args[0], fmt.Sprint("@/proc/self/fd/", fd)}, err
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
