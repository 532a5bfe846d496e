package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"rules_rocm/internal/actions/crosstool"
	"rules_rocm/internal/fixture"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rocm_config": main, crosstool.Name: main})
}

// TestScripts runs the scripts in each directory of testdata/cli. They need no ROCm and no Bazel.
// With UPDATE=1 a failed cmp rewrites the script's expected file. Beside testscript's own commands:
//
//	exits N PROGRAM ARG...  run a program and check its exit status
//	machine OUT PART...     join snapshots: files of the script, or names in testdata/machines
func TestScripts(t *testing.T) {
	groups, err := os.ReadDir(fixture.Path(t, "cli"))
	if err != nil {
		t.Fatal(err)
	}
	machines := fixture.Path(t, "machines")
	for _, group := range groups {
		t.Run(group.Name(), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:                 fixture.Path(t, "cli/"+group.Name()),
				RequireExplicitExec: true,
				RequireUniqueNames:  true,
				UpdateScripts:       os.Getenv("UPDATE") == "1",
				Setup: func(env *testscript.Env) error {
					env.Setenv("MACHINES", machines)
					return nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": cmdExits, "machine": cmdMachine},
			})
		})
	}
}

func cmdExits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits N PROGRAM ARG...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func cmdMachine(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: machine OUT PART...")
	}
	const magic = "rocm_config snapshot 1\n"
	whole := txtar.Archive{Comment: []byte(magic)}
	for _, name := range args[1:] {
		part, err := txtar.ParseFile(ts.MkAbs(name))
		if os.IsNotExist(err) {
			part, err = txtar.ParseFile(filepath.Join(ts.Getenv("MACHINES"), name+".txtar"))
		}
		ts.Check(err)
		for line := range strings.Lines(string(part.Comment)) {
			if !strings.HasPrefix(line, "rocm_config snapshot ") && !strings.HasPrefix(line, "texts ") {
				whole.Comment = append(whole.Comment, line...)
			}
		}
		whole.Files = append(whole.Files, part.Files...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), txtar.Format(&whole), 0o666))
}
