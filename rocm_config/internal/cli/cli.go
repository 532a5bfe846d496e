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
	// minOperands and maxOperands bound the number of positional arguments.
	minOperands, maxOperands int
	// runByBazel marks a command that only the rules run. The help lists those apart.
	runByBazel bool
	run        func(*invocation) exitStatus
}

// unlimited is the maxOperands of a command that takes any number.
const unlimited = -1

func commands() []command {
	return []command{
		{name: "show", usage: "[--format=F]", summary: "print the install, compilers, GPUs and targets", flags: []string{"format", "xla"}, run: show},
		{name: "targets", summary: "print the GPU targets, one per line", run: targets},
		{name: "bitcode", usage: "[--target T]", summary: "print the device libraries' directory, or T's files", flags: []string{"target"}, run: bitcode},
		{
			name: "doctor", usage: "[FILE...]", summary: "find problems with this machine, or with binaries on it",
			flags: []string{"json", "compile", "xla"}, maxOperands: unlimited, run: runDoctor,
		},
		{
			name: "kernels", usage: "FILE...", summary: "list kernels' registers, memory, spills and occupancy",
			flags: []string{"json", "filter", "target", "block-size", "fail-on-spills"}, minOperands: 1, maxOperands: unlimited, run: listKernels,
		},
		{name: "snapshot", summary: "record this machine's ROCm setup for a bug report", run: snapshot},
		{
			name: "vendor", usage: "DIR", summary: "copy the rules into a Bazel tree and make it use them",
			flags: []string{"prebuilt", "dry-run", "check", "into", "compat", "reread"}, minOperands: 1, maxOperands: 1, run: vendor,
		},
		{
			name: "cc", usage: "ARGS", summary: "run the compiler driver; --dry-run prints its command",
			flags: []string{"dry-run"}, minOperands: 1, maxOperands: unlimited, run: cc,
		},
		{name: "version", summary: "print this program's version", run: printVersion},
		{name: "help", summary: "print this text", maxOperands: 1, run: help},
		{
			name: "configure", summary: "print a toolkit's repository as JSON", runByBazel: true, run: configure,
			flags: []string{
				"layout", "repository", "remote", "setenv", "compat", "behaviour", "xla", "libraries", "clang-path", "device-lib-path",
				"own-install", "toolkit", "toolkit-root", "lock", "group", "needs",
			},
		},
		{
			name: "look-up", usage: "DIR...", summary: "print the archives of a download that is chosen by name", runByBazel: true,
			flags: []string{"setenv"}, minOperands: 1, maxOperands: unlimited, run: lookUp,
		},
		{
			name: "read-lock", usage: "FILE", summary: "print the packages of a lock file", runByBazel: true,
			flags: []string{"setenv"}, minOperands: 1, maxOperands: 1, run: readLock,
		},
		{
			name: "compile-commands", summary: "write compile_commands.json", runByBazel: true,
			flags: []string{"aspect"}, maxOperands: unlimited, run: compileCommands,
		},
	}
}

func printVersion(*invocation) exitStatus {
	return printOutput("rocm_config " + rulesrocm.Version + "\n")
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
