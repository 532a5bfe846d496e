package driver

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/worker"
)

// serve runs steps as Bazel's persistent worker. The rules must not send it a step that ends in exec,
// which would replace the worker.
func serve(s *Settings, getenv Getenv) error {
	if len(s.LibraryPath) > 0 {
		if _, err := s.extendLibraryPath(); err != nil {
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
	// The rules pass --hip-encoding=é. It arrives as two characters if Bazel encoded the request twice.
	if slices.ContainsFunc(request.Arguments, func(line string) bool { return strings.Trim(line, "'") == "--hip-encoding=Ã©" }) {
		request.UndoDoubleEncoding()
	}
	args, err := expandParams(parseParams(strings.Join(request.Arguments, "\n")))
	if err != nil {
		return 1, err
	}
	st := parseStep(args)
	if !st.readsSources() { // such a step opens only the files on its command line, so it needs no sandbox
		return st.run(s, getenv)
	}
	// The output's directory and the toolkit's repository, which holds the driver, are each linked as a whole.
	dirs := []string{path.Dir(st.args.last("-o")), strings.TrimSuffix(os.Args[0], "/crosstool/clang/bin/"+Name)}
	if failure := sandbox.Run(request.Inputs, dirs, func() { status, err = st.run(s, getenv) }); failure != nil {
		return 1, fmt.Errorf("%w\n  fix: run bazel clean, or build with --features=-hip_worker", failure)
	}
	return status, err
}
