package doctor

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/finding"
)

// maxAttempts is how many times a step must crash before the crash counts as repeatable.
const maxAttempts = 3

// crashCause returns the signal that killed a compiler, or "" if it did not crash. Clang and gcc exit normally when a
// subprocess dies, so only their output tells that from a compile error.
func crashCause(r host.Result) string {
	const shellSignals = 128 // A shell exits with 128 plus the signal that killed its child.
	switch signal := syscall.Signal(r.Status - shellSignals); {
	case r.Signal != 0:
		return r.Signal.String()
	case r.Status == 0, didNotStart(r.Stderr):
		return ""
	case signal >= syscall.SIGILL && signal <= syscall.SIGSEGV:
		return signal.String()
	}
	if strings.Contains(r.Stderr, "failed due to signal") {
		_, rest, found := strings.Cut(r.Stderr, "unable to execute command: ")
		if name, _, _ := strings.Cut(rest, "\n"); found {
			return strings.TrimSuffix(strings.ToLower(name), " (core dumped)")
		}
		return "a signal"
	}
	for _, sign := range []string{"PLEASE submit a bug report", "Stack dump:", "terminated with signal", "signal terminated program"} {
		if strings.Contains(r.Stderr, sign) {
			return "a signal"
		}
	}
	return ""
}

// didNotStart reports whether the compiler could not start one of its tools. Clang reports that as a signal too.
func didNotStart(stderr string) bool {
	return loaderComplaint(stderr) != "" || slices.ContainsFunc([]string{"Executable ", "No such file", "Permission denied", "posix_spawn failed",
		"Program could not be executed"},
		func(cause string) bool { return strings.Contains(stderr, "unable to execute command: "+cause) })
}

// loaderComplaint returns the line in which the dynamic loader refuses a program, or "".
func loaderComplaint(stderr string) string {
	for line := range strings.Lines(stderr) {
		if slices.ContainsFunc([]string{": error while loading shared libraries: ", "' not found (required by ", ": symbol lookup error: "},
			func(sign string) bool { return strings.Contains(line, sign) }) {
			return fmt.Sprintf("%.500s", strings.TrimSpace(line))
		}
	}
	return ""
}

// killedAdvice is for SIGKILL, which comes from outside the compiler.
const killedAdvice = "it was killed from outside, most often for lack of memory: see sudo dmesg, and the limits of the container or job"

func (b *testBuilder) crashedOnce(s step, cmd process.Command, crashes []host.Result) {
	cause := crashCause(crashes[0])
	fix := "suspect the memory or the CPU, not the source: undo any overclocking, run a memory test, and look for machine checks in sudo dmesg"
	if cause == syscall.SIGKILL.String() {
		fix = killedAdvice
	}
	b.Findings.Warn(finding.CrashOnce, fmt.Sprintf("the compiler crashed for %s, and then did not on the same input", s.target), fix,
		fmt.Sprintf("%s died (%s) in %d of %d runs", cmd.Args[0], cause, len(crashes), len(crashes)+1))
}

// crashRepeats records a repeatable crash, and saves the command and its output beside clang's reproducer.
func (b *testBuilder) crashRepeats(s step, cmd process.Command, crash host.Result) {
	cause := crashCause(crash)
	f := buildFailure{
		code: finding.CrashRepeats, what: "the compiler crashes every time",
		fix:      "report it to whoever packaged the compiler, with the reproducer; another release of it may work",
		evidence: []string{fmt.Sprintf("%s died (%s) in %d of %d runs", cmd.Args[0], cause, maxAttempts, maxAttempts)},
	}
	if cause == syscall.SIGKILL.String() {
		f.fix = killedAdvice
	}
	script := []string{"#!/bin/sh"}
	for _, name := range cmd.Unset {
		script = append(script, "unset "+string(name))
	}
	script = append(script, "exec "+words.Join(cmd.Args), "")
	stem := path.Join(b.dir, "crash-"+s.target.String())
	err := errors.Join(
		os.WriteFile(stem+".sh", []byte(strings.Join(script, "\n")), 0o777),
		os.WriteFile(stem+".log", []byte(crash.Stderr), 0o666))
	if b.keep = b.keep || err == nil; err == nil {
		f.evidence = append(f.evidence, "the reproducer is kept in "+b.dir)
	}
	b.record(f, s.target)
}
