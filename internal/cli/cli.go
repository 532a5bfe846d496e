// Package cli parses the command line, runs one command, and decides what goes to stdout and stderr and the exit status.
package cli

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	rulesrocm "rules_rocm"
)

// exitStatus is the process's exit status.
type exitStatus int

const (
	exitOK exitStatus = iota
	exitFailure
	exitUsage
)

// A command holds its own flags.
type command interface {
	declare(flags *pflag.FlagSet)
	run(m *machine, operands []string) exitStatus
}

// withoutFlags is a command that has none of its own.
type withoutFlags func(m *machine, operands []string) exitStatus

func (withoutFlags) declare(*pflag.FlagSet)                         {}
func (f withoutFlags) run(m *machine, operands []string) exitStatus { return f(m, operands) }

// A row is one of the table of commands. Only the rules run a command that has no summary.
type row struct {
	usage, summary string
	operands       cobra.PositionalArgs
	command        command
}

func table() []row {
	none, some := cobra.ExactArgs(0), cobra.MinimumNArgs(1)
	return []row{
		{"show", "Print the install, the compilers, the GPUs and the GPU targets", none, new(show)},
		{"targets", "Print the GPU targets, one on each line", none, withoutFlags(targets)},
		{"bitcode", "Print the directory of the device libraries", none, new(bitcode)},
		{"doctor [FILE...]", "Find the problems of this machine, or of binaries on it", cobra.ArbitraryArgs, new(doctorCommand)},
		{"kernels FILE...", "List each kernel's registers, memory, spills and occupancy", some, new(kernelsCommand)},
		{"snapshot", "Record this machine's ROCm setup for a bug report", none, new(snapshot)},
		{"vendor DIR", "Copy the rules into a Bazel tree, and make it use them", cobra.ExactArgs(1), new(vendor)},
		{"cc ARGS...", "Compile or link, in place of hipcc. All that follows cc goes to the compiler", some, new(cc)},
		{"version", "Print this program's version", none, withoutFlags(printVersion)},
		{"configure", "", none, new(configure)},
		{"downloads [TREE...]", "", cobra.ArbitraryArgs, new(downloads)},
		{"compile-commands", "", cobra.ArbitraryArgs, new(compileCommands)},
	}
}

func printVersion(*machine, []string) exitStatus {
	return printOutput("rocm_config " + rulesrocm.Version + "\n")
}

// NewRoot returns the tree of commands. Running one sets *status.
func NewRoot(status *int) *cobra.Command {
	m := new(machine)
	bind := func(c *cobra.Command, r row) *cobra.Command {
		r.command.declare(c.Flags())
		c.Run = func(_ *cobra.Command, operands []string) { *status = int(r.command.run(m, operands)) }
		return c
	}
	root := bind(&cobra.Command{
		Use: "rocm_config", Version: rulesrocm.Version, SilenceErrors: true, SilenceUsage: true,
		Long: "rocm_config finds a ROCm install and the GPUs to build for. The default command is show.\n\n" +
			"The exit status is 0 on success, 1 on an error, and 2 for a wrong command line.",
	}, row{command: new(show)})
	root.SetVersionTemplate("rocm_config {{.Version}}\n")
	m.declare(root.PersistentFlags())
	for _, r := range table() {
		root.AddCommand(bind(&cobra.Command{Use: r.usage, Short: r.summary, Hidden: r.summary == "", Args: r.operands}, r))
	}
	return root
}

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	args, err := unescape(args)
	if err != nil {
		return int(usageError(err))
	}
	status := 0
	root := NewRoot(&status)
	root.SetArgs(commandFirst(root, args))
	if c, err := root.ExecuteC(); err != nil {
		return int(usageError(fmt.Errorf("%w\nUsage: %s", err, c.UseLine())))
	}
	return status
}

// commandFirst moves the command before its flags, where cobra looks for it. What follows cc is the compiler's.
func commandFirst(root *cobra.Command, args []string) []string {
	for i, arg := range args {
		c, _, _ := root.Find([]string{arg})
		if c == nil || c == root || strings.HasPrefix(arg, "-") {
			continue
		}
		if i > 0 { // The word is no command if it is a flag's value, or follows one that cobra adds.
			before := c.Flag(strings.TrimPrefix(args[i-1], "--"))
			if before != nil && before.NoOptDefVal == "" || !strings.HasPrefix(args[0], "-") {
				continue
			}
		}
		if arg == "cc" {
			return slices.Concat([]string{arg}, args[:i], []string{"--"}, args[i+1:])
		}
		return slices.Concat([]string{arg}, args[:i], args[i+1:])
	}
	return append([]string{}, args...) // cobra takes nil for os.Args
}

// unescape decodes Go's string escapes in the arguments after a leading --escaped. Up to Bazel 7, a repository rule may
// be unable to pass a program anything but ASCII, so the rule escapes its arguments, and passes variables with --setenv.
func unescape(args []string) ([]string, error) {
	if len(args) == 0 || args[0] != "--escaped" {
		return args, nil
	}
	var decoded []string
	for _, escaped := range args[1:] {
		arg, err := strconv.Unquote(`"` + escaped + `"`)
		if pair, isVariable := strings.CutPrefix(arg, "--setenv="); isVariable {
			name, value, _ := strings.Cut(pair, "=")
			err = os.Setenv(name, value)
		} else {
			decoded = append(decoded, arg)
		}
		if err != nil {
			return nil, err
		}
	}
	return decoded, nil
}
