// Package crosstool is the compiler of the generated C++ toolchain, and of "rocm_config cc".
//
// A Bazel C++ toolchain has one compiler, and a ROCm build needs two: clang for sources marked
// "-x rocm", and the host compiler for the rest. Plan turns arguments into one command for the
// right one, and Run replaces the process with it.
package crosstool

import (
	"fmt"
	"os"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/tables/clangopt"
)

// Name is what TensorFlow's toolchains call their compiler.
const Name = "crosstool_wrapper_driver_is_not_gcc"

// Run replaces the process by the compiler, so that the exit status and any signal are the compiler's. It
// returns only after an error, a dry run or linkWithArchives.
func Run(s *toolkit.Settings, args []string, getenv toolkit.Getenv) error {
	args, err := process.ExpandResponseFiles(args)
	if err != nil {
		return err
	}
	options := clangopt.Parse(args)
	cmd, err := Plan(s, options, getenv)
	if err != nil {
		return err
	}
	if options.Contains(clangopt.DryRun) {
		_, err := fmt.Println(cmd)
		return err
	}
	if s.IsVerbose(options, getenv) {
		fmt.Fprintln(os.Stderr, cmd)
	}
	if archives := unseenArchives(s, options); len(archives) > 0 {
		return linkWithArchives(s, options, archives, getenv)
	}
	return cmd.Exec()
}
