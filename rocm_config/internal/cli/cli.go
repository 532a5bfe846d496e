// Package cli parses the command line, runs one command, and decides what goes to stdout and stderr and the exit status.
package cli

import (
	rulesrocm "rules_rocm"
)

// exitStatus is the process's exit status.
type exitStatus int

const (
	exitOK exitStatus = iota
	exitFailure
	exitUsage
)

// A command is one row of the table of commands.
type command struct {
	name, usage, summary string
	// flags are the flags that it takes beside those that every command takes.
	flags []string
	// minOperands and maxOperands bound the number of positional arguments. A negative maximum means no limit.
	minOperands, maxOperands int
	run                      func(*invocation) exitStatus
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
		{name: "version", summary: "this program's version", run: func(*invocation) exitStatus { return printOutput("rocm_config " + rulesrocm.Version + "\n") }},
		{name: "help", summary: "this text", maxOperands: 1, run: help},
	}
}

// invocation holds the parsed flags and positional arguments of one run.
type invocation struct {
	options
	operands []string
}

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	c, cmd, err := parse(args)
	if err != nil {
		return int(usageError(err))
	}
	return int(cmd.run(c))
}
