// Package hostcc makes clang compile a HIP source's host code as the user's C++ toolchain would.
//
// It takes the toolchain's command line, and asks the toolchain's compiler what that means: the
// target, the include directories, the macros and the layout of types. It then sorts the options
// for clang's host and device passes, and checks that clang agrees. It runs inside a build action.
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
	var out, complaints bytes.Buffer
	cmd := exec.Command(c.Command[0], slices.Concat(c.Command[1:], args, []string{"-"})...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(slices.Clip(c.Env), "LC_ALL=C"), strings.NewReader(source), &out, &complaints
	if err = cmd.Run(); err != nil {
		err = errors.New(cmp.Or(firstError(complaints.String()), err.Error()))
	}
	return out.String(), complaints.String(), err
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

// An Answer is what a compiler says of itself under some options.
type Answer struct {
	compiler.Identity
	macros macros
}

// Ask has the toolchain's compiler preprocess an empty source.
func (t Toolchain) Ask() (Answer, error) {
	stdout, stderr, err := t.run("", append(t.questionOptions(), "-w", "-E", "-dD", "-v", "-x", "c++")...)
	answer := Answer{compiler.ParseSearchList(stderr), parseMacros(stdout)}
	if err == nil && (answer.Triple == "" || answer.macros["__cplusplus"].value == "") {
		err = errors.New(`it does not answer "-E -dD -v" as gcc and clang do`)
	}
	if err != nil {
		return Answer{}, fmt.Errorf("HIP's host code is compiled as the C++ toolchain would compile it, and %s fails on an empty source: %w\n"+
			"  fix: correct --copt and --cxxopt, or use a toolchain of gcc or clang", t.Command[0], err)
	}
	for i, dir := range answer.Includes {
		answer.Includes[i] = inExecRoot(dir)
	}
	return answer, nil
}

// questionOptions leaves out the options that read or write a file of the real compile.
func (t Toolchain) questionOptions() []string {
	var words []string
	for _, a := range t.Arguments {
		if k := classify(a).kind; k != dropped && k != forcedInclude && k != instrumentation && slotOf(a) == "" {
			words = append(words, a...)
		}
	}
	return words
}

// inExecRoot keeps this action's own directory out of a path that other actions will use.
func inExecRoot(dir string) string {
	cwd, _ := os.Readlink("/proc/self/cwd") // without it, there is only the other spelling to remove
	for _, prefix := range []string{cwd, "/proc/self/cwd"} {
		if rest, ok := strings.CutPrefix(dir, prefix+"/"); ok && prefix != "" {
			return rest
		}
	}
	return dir
}
