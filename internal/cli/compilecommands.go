package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"rules_rocm/internal/commands/editor"
)

// compileCommands writes compile_commands.json. The Bazel target compile_commands runs it.
type compileCommands struct{ aspect string }

func (c *compileCommands) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.aspect, "aspect", "", "the aspect that records the commands")
}

func (c *compileCommands) run(_ *machine, operands []string) exitStatus {
	workspace := os.Getenv("BUILD_WORKSPACE_DIRECTORY")
	if workspace == "" || c.aspect == "" {
		return usageError(errors.New("compile-commands is started by Bazel: bazel run @rules_rocm//bzl:compile_commands -- PATTERN"))
	}
	build, err := editor.RunBazel(c.aspect, operands)
	if err == nil {
		err = os.Chdir(build.ExecRoot)
	}
	if err != nil {
		return failure(err)
	}
	db, err := editor.Read(build, workspace)
	if err == nil {
		err = db.Write()
	}
	if err != nil {
		return failure(err)
	}
	hipSources, otherSources, headers := db.Counts()
	if hipSources == 0 {
		fmt.Fprintln(os.Stderr, "note: no HIP source was found. If an option such as --config turns ROCm on, give it after the \"--\" too.")
	}
	return printOutput(fmt.Sprintf("Wrote %s/%s. HIP sources: %d; C and C++ sources: %d; headers: %d.\n", workspace, editor.FileName, hipSources,
		otherSources, headers))
}
