// Rocm_lock writes a lock of ROCm's packages in apt repositories. docs/downloads.md is its manual.
//
// It is a program of its own, so that rocm_config holds no network or OpenPGP code.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	rulesrocm "rules_rocm"
	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/fetch"
)

const defaultOutput = "rocm.lock.json"

// program holds what tests replace: the output streams, and the pause between attempts.
type program struct {
	stdout, stderr io.Writer
	firstPause     time.Duration
}

func main() {
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored) // as under nohup
	ctx, stop := signal.NotifyContext(context.Background(), append(signals, syscall.SIGTERM)...)
	signal.Ignore(syscall.SIGPIPE) // A closed stream must not end the program before it has cleaned up.
	status := program{os.Stdout, os.Stderr, time.Second}.main(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

func (p program) main(ctx context.Context, args []string) int {
	var o options
	var err error
	command := &cobra.Command{
		Use: "rocm_lock [FILE.json]", Long: description, Version: rulesrocm.Version, SilenceErrors: true, SilenceUsage: true,
		Args: func(_ *cobra.Command, operands []string) error { return o.finish(operands) },
		Run:  func(*cobra.Command, []string) { err = p.run(ctx, &o) },
	}
	command.SetVersionTemplate("rocm_lock {{.Version}}\n")
	command.SetArgs(args)
	command.SetOut(p.stdout)
	o.declare(command.Flags())
	if wrong := command.Execute(); wrong != nil {
		err = usageError{wrong}
	}
	if _, isUsageError := errors.AsType[usageError](err); isUsageError {
		fmt.Fprintf(p.stderr, "rocm_lock: %v\nRun \"rocm_lock --help\" for the flags.\n", err)
		return 2
	} else if err != nil {
		fmt.Fprintln(p.stderr, "error:", cmp.Or(context.Cause(ctx), err))
		return 1
	}
	return 0
}

// readLock returns the existing lock. It is empty if there is none, or if a damaged one is to be replaced.
func readLock(o *options) (*lockfile.Lock, error) {
	data, err := readFile(o.output)
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && o.check:
		return nil, problem.New(fmt.Errorf("%s does not exist", o.output), "name the lock with --output, or write it without --check")
	case absent && o.isUpdate():
		return nil, usageError{fmt.Errorf("there is no %s to update: for a new lock give --repository, --suite and --keyring", o.output)}
	case absent:
		return new(lockfile.Lock), nil
	case err != nil:
		return nil, err
	}
	if info, err := os.Stat(o.output); err != nil || !info.Mode().IsRegular() {
		return nil, problem.New(fmt.Errorf("%s is not a regular file", o.output), "name one with --output")
	}
	l, err := lockfile.Decode(data)
	if err != nil && !lockfile.IsDamaged(data) {
		return nil, problem.New(fmt.Errorf("%s %w, so it is left as it is", o.output, err),
			"name another file with --output, or delete this one")
	}
	if err == nil && (o.check || o.isUpdate()) {
		err = checkKeys(data)
	}
	if err != nil && (o.check || o.isUpdate()) {
		return nil, problem.New(fmt.Errorf("%s %w", o.output, err),
			"correct or restore it, or write a new one with --repository, --suite and --keyring")
	}
	return cmp.Or(l, new(lockfile.Lock)), nil
}

func (p program) run(ctx context.Context, o *options) (err error) {
	old, err := readLock(o)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(o.output)); err != nil {
		return problem.New(fmt.Errorf("cannot write %s: %w", o.output, err), "make its directory, or correct --output")
	}
	base := old
	if !o.isUpdate() {
		base = new(lockfile.Lock) // The result then depends only on the flags and the repositories.
	}
	r, err := newRequest(o, base)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "rocm_lock")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	l, err := newLock(ctx, fetch.New(scratch, o.timeout, p.firstPause, p.stderr), r, base)
	if err != nil {
		return err
	}
	if o.check && old.Checksum == "" { // A lock is valid without one.
		l.Checksum = ""
	}
	text, err := l.Encode()
	if err != nil {
		return err
	}
	data, _ := readFile(o.output) // It has been read before.
	hasStrayKeys := old.Format != 0 && checkKeys(data) != nil
	oldText, err := old.Encode() // The file's own bytes may differ in their line ends.
	switch {
	case err != nil:
		return err
	case bytes.Equal(text, oldText) && !hasStrayKeys:
		_, err = fmt.Fprintln(p.stdout, o.output, "is current.")
		return err
	case o.check:
		differences := cmp.Or(changes(old, l), otherChanges(oldText, text), "    its checksum differs")
		return problem.New(fmt.Errorf("%s is not current\n%s", o.output, differences),
			"run the same command without --check; to update it from what it records: "+words.Join([]string{"rocm_lock", "--output", o.output}))
	}
	target, _ := filepath.EvalSymlinks(o.output) // It is "" for a new file.
	if err := renameio.WriteFile(cmp.Or(target, o.output), text, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.output, err)
	}
	report := summary(l)
	if old.Format != 0 {
		report = changes(old, l) + report
	}
	_, err = fmt.Fprintf(p.stdout, "Wrote %s\n%s", o.output, report)
	return err
}
