// Package hostcc makes clang compile a HIP source's host code as the user's C++ toolchain would.
//
// It runs the toolchain's compiler with the toolchain's command line, to learn the target triple, the
// include directories, the macros and the layout of types. It then translates the options for clang's
// host and device passes, and checks that clang gets the same results. It runs inside a build action.
package hostcc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/compiler"
)

// A Compiler is a program and the arguments that start each of its command lines.
type Compiler struct {
	Command []string
	// Env is its whole environment.
	Env []string
}

// run compiles a source from the standard input, and returns both output streams.
func (c Compiler) run(source string, args ...string) (stdout, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	cmd := exec.Command(c.Command[0], slices.Concat(c.Command[1:], args, []string{"-"})...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(slices.Clip(c.Env), "LC_ALL=C"), strings.NewReader(source), &out, &diagnostics
	if err = cmd.Run(); err != nil {
		err = errors.New(cmp.Or(firstError(diagnostics.String()), err.Error()))
	}
	return out.String(), diagnostics.String(), err
}

func firstError(stderr string) string {
	for line := range strings.Lines(stderr) {
		if _, message, ok := strings.Cut(line, "error: "); ok {
			return strings.TrimSpace(message)
		}
	}
	return ""
}

// A Toolchain is the user's C++ compiler and the command line that Bazel would give it.
type Toolchain struct {
	Compiler
	// Arguments holds each option together with a value that follows it.
	Arguments [][]string
}

// A ProbeResult is a compiler's version, target, include directories and macros under some options.
type ProbeResult struct {
	compiler.Identity
	macros macros
}

// Probe runs the toolchain's preprocessor on an empty source.
func (t Toolchain) Probe() (ProbeResult, error) {
	stdout, stderr, err := t.run("", append(t.probeOptions(), "-w", "-E", "-dD", "-v", "-x", "c++")...)
	probed := ProbeResult{compiler.ParseSearchList(stderr), parseMacros(stdout)}
	if err == nil && (probed.Triple == "" || probed.macros["__cplusplus"].value == "") {
		err = errors.New(`it does not answer "-E -dD -v" as gcc and clang do`)
	}
	if err != nil {
		return ProbeResult{}, fmt.Errorf("HIP's host code is compiled as the C++ toolchain would compile it, and %s fails on an empty source: %w\n"+
			"  fix: correct --copt and --cxxopt, or use a toolchain of gcc or clang", t.Command[0], err)
	}
	for i, dir := range probed.Includes {
		probed.Includes[i] = relativeToExecRoot(dir)
	}
	return probed, nil
}

// probeOptions returns the toolchain's options without those that read or write a file of the real compile.
func (t Toolchain) probeOptions() []string {
	var words []string
	for _, a := range t.Arguments {
		if k := classify(a).kind; k != dropped && k != forcedInclude && k != instrumentation && slotOf(a) == "" {
			words = append(words, a...)
		}
	}
	return words
}

// relativeToExecRoot makes a path in this action's sandbox relative, since other actions will use it.
func relativeToExecRoot(dir string) string {
	cwd, _ := os.Readlink("/proc/self/cwd") // if this fails, only the literal prefix is removed
	for _, prefix := range []string{cwd, "/proc/self/cwd"} {
		if rest, ok := strings.CutPrefix(dir, prefix+"/"); ok && prefix != "" {
			return rest
		}
	}
	return dir
}
