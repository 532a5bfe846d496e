package host

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"rules_rocm/internal/tables/envvar"
)

const (
	defaultTimeLimit = 8 * time.Second
	maxOutput        = 4 << 20
)

// ErrNotAsked is returned for a program that cannot be run, because the Host is a directory, or a snapshot
// that did not record this command.
var ErrNotAsked = errors.New("not asked")

// Command is a program to run. It gets this process's environment, with the C locale.
type Command struct {
	Args  []string
	Stdin string
	Set   map[envvar.Name]string
	Unset []envvar.Name
	Limit time.Duration // 0 for the default
}

// Result holds a program's output and how it ended.
type Result struct {
	Stdout, Stderr string
	Status         int
	Signal         syscall.Signal // what killed it, or 0
}

// recordedRun is one run of a program, or one query of the hardware, with its result.
type recordedRun struct {
	args    []string
	result  Result
	failure string
}

// StopWith makes Run kill its program, and start no other, once the context is done.
func (h *Host) StopWith(interrupt context.Context) { h.ctx = interrupt }

// OfferLibraries makes Run put dirs first in LD_LIBRARY_PATH for the programs in the directory bin.
func (h *Host) OfferLibraries(bin string, dirs []string) {
	h.libraryPaths = map[string][]string{bin: dirs}
}

// Run runs a program and waits for it. A non-zero exit status is not an error. An error means that the
// program did not start, timed out, or printed too much.
func (h *Host) Run(c Command) (Result, error) {
	return h.runOrReplay(c.Args, func() (Result, error) { return h.execute(c) })
}

// runOrReplay calls run on the live machine, and looks args up in a snapshot. Either way it records the result.
func (h *Host) runOrReplay(args []string, run func() (Result, error)) (Result, error) {
	r := recordedRun{args: args}
	if h.live {
		var err error
		if r.result, err = run(); err != nil {
			r.failure = err.Error()
		}
	} else if i := slices.IndexFunc(h.snapshotRuns, func(r recordedRun) bool { return slices.Equal(r.args, args) }); i >= 0 {
		r = h.snapshotRuns[i]
	} else {
		return Result{}, ErrNotAsked
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.runs = append(h.runs, r); r.failure != "" {
		return Result{}, errors.New(r.failure)
	}
	return r.result, nil
}

func (h *Host) execute(c Command) (Result, error) {
	limit := cmp.Or(c.Limit, defaultTimeLimit)
	ctx, stop := context.WithCancelCause(cmp.Or(h.ctx, context.Background()))
	defer stop(nil)
	timer := time.AfterFunc(limit, func() { stop(fmt.Errorf("gave no answer within %v", limit)) })
	defer timer.Stop()

	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Env = slices.DeleteFunc(slices.Clone(h.environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(c.Unset, envvar.Name(name))
	})
	for name, value := range c.Set {
		cmd.Env = append(cmd.Env, string(name)+"="+value)
	}
	if dirs := h.libraryPaths[path.Dir(c.Args[0])]; len(dirs) > 0 {
		dirs = slices.Concat(dirs, filepath.SplitList(os.Getenv(string(envvar.LibraryPath))))
		cmd.Env = append(cmd.Env, string(envvar.LibraryPath)+"="+strings.Join(dirs, ":"))
	}
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	if scratch, err := os.MkdirTemp("", "rocm_config"); err == nil { // clang leaves directories behind
		defer func() { _ = os.RemoveAll(scratch) }()
		cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	}
	stdout, stderr := &boundedBuffer{stop: stop}, &boundedBuffer{stop: stop}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), stdout, stderr
	// A process group lets a wrapper script's children be killed with it. WaitDelay keeps a child that holds
	// the pipes open from blocking this process.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second

	if err := cmd.Run(); ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	} else if cmd.ProcessState == nil {
		return Result{}, fmt.Errorf("did not start: %w", withoutPath(err))
	}
	result := Result{Stdout: stdout.data.String(), Stderr: stderr.data.String(), Status: cmd.ProcessState.ExitCode()}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.Signal = status.Signal()
	}
	return result, nil
}

// boundedBuffer stops the program once it has printed too much.
type boundedBuffer struct {
	data bytes.Buffer
	stop context.CancelCauseFunc
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxOutput {
		err := fmt.Errorf("printed more than the limit of %d MiB", maxOutput>>20)
		b.stop(err)
		return 0, err
	}
	return b.data.Write(p)
}

// Complaint describes how a program failed, with the most telling line of its output.
func (r Result) Complaint() string {
	if r.Signal != 0 {
		return "was killed by a signal (" + r.Signal.String() + ")"
	}
	lines := strings.Split(strings.TrimSpace(cmp.Or(strings.TrimSpace(r.Stderr), r.Stdout)), "\n")
	best := max(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") }), 0)
	return strings.TrimSuffix(fmt.Sprintf("exited with status %d: %.300s", r.Status, lines[best]), ": ")
}
