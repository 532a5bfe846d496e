// Rocm_lock writes a lock of ROCm's packages in apt repositories. docs/lock.md is its manual.
//
// It is a program of its own, so that rocm_config holds no network or OpenPGP code.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	rulesrocm "rules_rocm"
	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_config/lockfile"
	"rules_rocm/rocm_lock/internal/fetch"
)

const defaultOutput = "rocm.lock.json"

// program holds what tests replace: the output streams, and the pause between attempts.
type program struct {
	stdout, stderr io.Writer
	firstPause     time.Duration
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := program{os.Stdout, os.Stderr, time.Second}.main(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

func (p program) main(ctx context.Context, args []string) int {
	o, err := parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(p.stdout, usage)
	case err != nil:
		err = usageError{err}
	case o.version:
		_, err = fmt.Fprintln(p.stdout, "rocm_lock", rulesrocm.Version)
	default:
		o.output = cmp.Or(o.output, defaultOutput)
		err = p.run(ctx, o)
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
		return nil, fmt.Errorf("%s does not exist\n  fix: name the lock with --output, or write it without --check", o.output)
	case absent && o.isUpdate():
		return nil, usageError{fmt.Errorf("there is no %s to update: for a new lock give --repository, --suite and --keyring", o.output)}
	case absent:
		return new(lockfile.Lock), nil
	case err != nil:
		return nil, err
	}
	l, err := lockfile.Decode(data)
	if err != nil && !lockfile.IsDamaged(data) {
		return nil, fmt.Errorf("%s %w, so it is left as it is\n  fix: name another file with --output, or delete this one", o.output, err)
	}
	if err != nil && (o.check || o.isUpdate()) {
		return nil, fmt.Errorf("%s %w\n  fix: restore it, or write a new one with --repository, --suite and --keyring", o.output, err)
	}
	return cmp.Or(l, new(lockfile.Lock)), nil
}

func (p program) run(ctx context.Context, o *options) (err error) {
	old, err := readLock(o)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(o.output)); err != nil {
		return fmt.Errorf("cannot write %s: %w\n  fix: make its directory, or correct --output", o.output, err)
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
	text, err := l.Encode()
	if err != nil {
		return err
	}
	oldText, err := old.Encode() // The file's own bytes may differ in their line ends.
	switch {
	case err != nil:
		return err
	case bytes.Equal(text, oldText):
		_, err = fmt.Fprintln(p.stdout, o.output, "is current.")
		return err
	case o.check:
		return fmt.Errorf("%s is not current\n%s  fix: run the same command without --check; to update it from what it records: %s",
			o.output, cmp.Or(changes(old, l), "    its packages are unchanged, but its settings or keys differ\n"), catalog.Command("rocm_lock", "--output", o.output))
	}
	if err := writeAtomically(o.output, text); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.output, err)
	}
	report := summary(l)
	if old.Format != 0 {
		report = changes(old, l) + report
	}
	_, err = fmt.Fprintf(p.stdout, "Wrote %s\n%s", o.output, report)
	return err
}
