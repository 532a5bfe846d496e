package driver

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/worker"
)

// serve runs steps as Bazel's persistent worker. Only steps that wait for their programs may be sent to it.
func serve(s *Settings, getenv Getenv) error {
	if len(s.LibraryPath) > 0 {
		if _, err := s.offerLibraries(); err != nil {
			return err
		}
	}
	sandbox, err := worker.NewSandbox()
	if err != nil {
		return err
	}
	return worker.Serve(func(request worker.Request) int {
		status, err := runRequest(s, getenv, sandbox, request)
		if err != nil {
			fmt.Fprintln(os.Stderr, "error:", err)
			return max(status, 1)
		}
		return status
	})
}

func runRequest(s *Settings, getenv Getenv, sandbox *worker.Sandbox, request worker.Request) (status int, err error) {
	if slices.ContainsFunc(request.Arguments, func(line string) bool { return strings.Trim(line, "'") == "--hip-encoding=Ã©" }) {
		request.DecodeAgain()
	}
	args, err := expandParams(parseParams(strings.Join(request.Arguments, "\n")))
	if err != nil {
		return 1, err
	}
	st := cutStep(args)
	if !st.readsSources() { // the others read only files that they name
		return st.run(s, getenv)
	}
	// One link stands for the toolkit's repository, which the driver is in.
	dirs := []string{path.Dir(st.args.last("-o")), strings.TrimSuffix(os.Args[0], "/crosstool/clang/bin/"+Name)}
	if failure := sandbox.Run(request.Inputs, dirs, func() { status, err = st.run(s, getenv) }); failure != nil {
		return 1, fmt.Errorf("%w\n  fix: run bazel clean, or build with --features=-hip_worker", failure)
	}
	return status, err
}
