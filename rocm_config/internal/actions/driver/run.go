package driver

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/worker"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// Run runs a compiler call or a step of the HIP rules. Where nothing is left to do after the compiler, it
// execs it and does not return, so that the exit status and any signal are the compiler's. Otherwise
// it returns an exit status.
func Run(s *Settings, args []string, getenv Getenv) (int, error) {
	if slices.Contains(args, worker.Flag) {
		return 0, serve(s, getenv)
	}
	args, err := expandParams(args)
	if err != nil {
		return 1, err
	}
	st := parseStep(args)
	if len(s.LibraryPath) > 0 && st.startsPinnedProgram(s, getenv) {
		undo, err := s.extendLibraryPath()
		if err != nil {
			return 1, err
		}
		if !s.isPinned(st.hostCompiler) {
			st.hostEnv = slices.Insert(st.hostEnv, 0, undo)
		}
	}
	return st.run(s, getenv)
}

// printCommand prints a command for --dry-run or a verbose build, and reports whether this is a dry run.
func (st step) printCommand(s *Settings, cmd Command, getenv Getenv) (dryRun bool, err error) {
	all := append(parseArguments(st.copts), st.args...)
	if st.isDryRun() {
		_, err := fmt.Println(cmd.String())
		return true, err
	}
	if s.Verbose || all.has(optionLog) || getenv(envvar.Verbose) == "1" || strings.Trim(getenv(envvar.HIPCCVerbose), "0") != "" {
		fmt.Fprintln(os.Stderr, cmd.String())
	}
	return false, nil
}

func (st step) isDryRun() bool {
	return st.args.has(optionDryRun) || slices.Contains(st.copts, optionDryRun)
}
