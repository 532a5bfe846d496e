// Package cli is the command line: flags, streams and exit codes.
package cli

import (
	"fmt"
	"os"
	"slices"

	rulesrocm "rules_rocm"
	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// status is an exit code.
type status int

const (
	usable status = iota
	notUsable
	badUsage
)

// A command is one row of the table of commands.
type command struct {
	name, usage, summary string
	// flags are those it takes beside the ones that choose the machine.
	flags []string
	// minOperands and maxOperands bound its other arguments; a negative maximum is none.
	minOperands, maxOperands int
	run                      func(*call) status
}

func commands() []command {
	return []command{
		{name: "show", usage: "[--format=F]", summary: "the install, versions, compilers, GPUs and targets", flags: []string{"format", "xla"}, run: show},
		{name: "targets", summary: "the amdgpu targets, one a line", run: targets},
		{name: "bitcode", usage: "[--target T]", summary: "the device libraries' directory, or a target's files", flags: []string{"target"}, run: bitcode},
		{name: "doctor", usage: "[FILE...]", summary: "every problem, each with its cure", flags: []string{"json", "compile", "xla"}, maxOperands: -1, run: runDoctor},
		{
			name: "kernels", usage: "FILE...", summary: "each kernel's registers, memory, spills and occupancy",
			flags: []string{"json", "filter", "target", "block-size", "fail-on-spills"}, minOperands: 1, maxOperands: -1, run: listKernels,
		},
		{name: "snapshot", summary: "what was read from this machine, for a bug report", run: snapshot},
		{
			name: "vendor", usage: "DIR", summary: "install the rules in a Bazel tree",
			flags: []string{"prebuilt", "dry-run", "check", "into", "compat", "reread"}, minOperands: 1, maxOperands: 1, run: vendor,
		},
		{name: "cc", usage: "ARGS", summary: "the compiler driver; --dry-run prints its command", flags: []string{"dry-run"}, minOperands: 1, maxOperands: -1, run: cc},
		{
			name: "configure", summary: "one JSON reply for the repository rule",
			flags: []string{"compat", "behaviour", "xla", "libraries", "repository", "toolkit", "toolkit-root", "remote", "setenv", "clang-path", "device-lib-path", "own-install", "lock", "group", "needs", "layout"}, run: configure,
		},
		{name: "look-up", usage: "DIR...", summary: "the archives of a named download, for the repository rule", flags: []string{"setenv"}, minOperands: 1, maxOperands: -1, run: lookUp},
		{name: "read-lock", usage: "FILE", summary: "the packages of a lock, for the repository rule", flags: []string{"setenv"}, minOperands: 1, maxOperands: 1, run: readLock},
		{name: "compile-commands", summary: "compile_commands.json, for the Bazel target of that name", flags: []string{"aspect"}, maxOperands: -1, run: compileCommands},
		{name: "version", summary: "this program's version", run: func(*call) status { return answer("rocm_config " + rulesrocm.Version + "\n") }},
		{name: "help", summary: "this text", maxOperands: 1, run: help},
	}
}

// call is one run of a command.
type call struct {
	options
	operands []string
}

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	c, cmd, err := parse(args)
	if err != nil {
		return int(misuse(err))
	}
	return int(cmd.run(c))
}

func misuse(err error) status {
	fmt.Fprintf(os.Stderr, "rocm_config: %v\nRun \"rocm_config help\" for the commands and flags.\n", err)
	return badUsage
}

// failure reports an error that is no finding about the machine.
func failure(err error) status {
	fmt.Fprintln(os.Stderr, "rocm_config:", err)
	return notUsable
}

// answer writes to stdout. An answer that was cut short must not pass for a whole one.
func answer(text string) status {
	if _, err := os.Stdout.WriteString(text); err != nil {
		return failure(err)
	}
	return usable
}

// report writes findings to stderr, and says whether they leave the answer usable.
func report(findings finding.List) status {
	if len(findings) > 0 {
		fmt.Fprint(os.Stderr, styleOf(os.Stderr).Findings(findings))
	}
	if findings.Failed() {
		return notUsable
	}
	return usable
}

// open returns the machine and what is asked of it. A snapshot supplies the flags that were not given.
func (c *call) open() (*host.Host, config.Request, error) {
	h, err := host.Open(c.root)
	if err != nil {
		return nil, config.Request{}, fmt.Errorf("--root %s: %w; name a directory that stands for /, or a file from \"rocm_config snapshot\"", c.root, err)
	}
	request := config.Request{OwnInstall: c.ownInstall}
	for _, f := range slices.Concat(c.requestFlags(&request), c.toolkitFlags(&request)) {
		if *f.value == "" {
			*f.value = h.RecordedFlag(f.name)
		}
		*f.into = config.Named{Value: *f.value, By: origin.Flag(f.name)}
		if c.repository != "" {
			f.into.By = origin.Attribute(f.attribute)
		}
	}
	request.Compat, err = c.chooseCompat(h)
	return h, request, err
}
