// Package hostcc makes clang compile a HIP source's host code as the user's C++ toolchain would.
//
// It runs the toolchain's compiler with the toolchain's command line, to learn the target triple, the
// include directories, the macros and the layout of types. It then translates the options for clang's
// host and device passes, and checks that clang gets the same results. It runs inside a build action.
package hostcc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
)

// A Compiler is a program with its environment, and the arguments that start each of its command lines.
type Compiler struct{ process.Command }

// A refusal is a compiler's error message about its options or its source. Any other error is a failure of the
// machine, and must not be taken for an answer.
type refusal string

func (r refusal) Error() string { return string(r) }

func isRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}

// run compiles a source from the standard input, and returns both output streams.
func (c Compiler) run(source string, args ...string) (stdout, stderr string, err error) {
	c.Args, c.Stdin = slices.Concat(c.Args, args, []string{"-"}), source
	c.Env = append(slices.Clip(c.Env), "LC_ALL=C")
	result, err := c.Run()
	if result.Refused {
		err = refusal(cmp.Or(firstError(result.Stderr), strings.TrimSpace(result.Stderr)))
	}
	return result.Stdout, result.Stderr, err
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
	Arguments clangopt.List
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
		return ProbeResult{}, problem.New(fmt.Errorf("HIP's host code is compiled as the C++ toolchain would compile it, and %s fails on an empty source: %w",
			t.Args[0], err),
			"correct --copt and --cxxopt, or use a toolchain of gcc or clang")
	}
	for i, dir := range probed.Includes {
		probed.Includes[i] = relativeToExecRoot(dir)
	}
	return probed, nil
}

// probeOptions returns the toolchain's options without those that read or write a file of the real compile.
func (t Toolchain) probeOptions() []string {
	kept := slices.DeleteFunc(t.Arguments.Without(unprobed|clangopt.Dropped), func(option clangopt.Option) bool {
		return option.IsOperand() || slotOf(option) != ""
	})
	return kept.Words()
}

// unprobed options read or write a file of the real compile.
const unprobed = clangopt.ForcedInclude | clangopt.Instrumentation

// relativeToExecRoot makes a path in this action's sandbox relative, since other actions will use it.
func relativeToExecRoot(dir string) string {
	cwd, _ := syscall.Getwd() // if this fails, only the literal prefix is removed
	for _, prefix := range []string{cwd, process.WorkingDir} {
		if rest, ok := strings.CutPrefix(dir, prefix+"/"); ok && prefix != "" {
			return rest
		}
	}
	return dir
}
