package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"rules_rocm/tools/internal/offline"
)

type command = func(ts *testscript.TestScript, neg bool, args []string)

// commands returns what a script can call beside testscript's own commands.
// The script has no Bazel if b is nil.
func commands(b *bazel) map[string]command {
	cmds := map[string]command{
		"expand":   cmdExpand,
		"offloads": cmdOffloads,
	}
	if b != nil {
		cmds["bazel"] = b.cmdBazel
		cmds["bazelinfo"] = b.cmdBazelInfo
		cmds["bazelscript"] = b.cmdBazelScript
		cmds["executes"] = cmdExecutes
		cmds["pairs"] = b.cmdPairs
		cmds["workspace"] = b.cmdWorkspace
	}
	return cmds
}

var variableReference = regexp.MustCompile(`\$\{(\w+)\}`)

// cmdExpand replaces each ${VAR} in files. It leaves other dollar signs, which
// genrules are full of.
func cmdExpand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: expand FILE...")
	}
	for _, file := range args {
		text := variableReference.ReplaceAllStringFunc(ts.ReadFile(file), func(reference string) string {
			return os.Expand(reference, ts.Getenv)
		})
		ts.Check(offline.WriteFile(ts.MkAbs(file), text))
	}
}

const (
	bazelTimeLimit = "15m" // room for a cold rules_go build on two busy cores
	exitCrashed    = 37    // from Bazel
	exitTimedOut   = 124   // from timeout(1)
)

// cmdBazel runs Bazel. With "!", Bazel must fail with an error of its own: a hang or a crash fails the test.
func (b *bazel) cmdBazel(ts *testscript.TestScript, neg bool, args []string) {
	timeoutArgs := []string{"--foreground", "--kill-after=30s", bazelTimeLimit}
	if wrapper := ts.Getenv("BAZEL_UNDER"); wrapper != "" {
		timeoutArgs = append(timeoutArgs, wrapper)
	}
	err := ts.Exec("/usr/bin/timeout", append(timeoutArgs, b.CommandLine(args...)...)...)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil && neg:
		ts.Fatalf("unexpected success")
	case exited && exit.ExitCode() == exitTimedOut:
		ts.Fatalf("bazel did not finish in %s", bazelTimeLimit)
	case neg && exited && exit.ExitCode() != exitCrashed && exit.ExitCode() < exitTimedOut:
		// This is the failure that the script expects.
	default:
		ts.Check(err)
	}
}

// cmdBazelInfo sets a variable to the output of "bazel info KEY".
func (b *bazel) cmdBazelInfo(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: bazelinfo VAR KEY")
	}
	b.cmdBazel(ts, false, []string{"info", args[1]})
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// cmdBazelScript writes a shell script that runs the test's Bazel, for another program to call.
func (b *bazel) cmdBazelScript(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: bazelscript FILE")
	}
	ts.Check(offline.WriteFile(ts.MkAbs(args[0]), "#!/bin/sh\nexec '"+strings.Join(b.CommandLine(), "' '")+"' \"$@\"\n"))
	ts.Check(os.Chmod(ts.MkAbs(args[0]), 0o777))
}

// cmdExecutes prints how many programs were run by the repositories whose name
// contains a substring, according to an --experimental_workspace_rules_log_file.
func cmdExecutes(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: executes LOG SUBSTRING")
	}
	count, err := offline.CountExecutes([]byte(ts.ReadFile(args[0])), args[1])
	ts.Check(err)
	_, err = fmt.Fprintln(ts.Stdout(), count)
	ts.Check(err)
}

const (
	workspaceHead = `local_repository(
    name = "rules_rocm",
    path = %q,
)

`
	workspaceTail = `load("@rules_rocm//bzl:rocm_configure.bzl", "rocm_configure")

rocm_configure(name = "local_config_rocm")
`
	moduleHead = `module(name = "user")

bazel_dep(name = "platforms", version = "0.0.7")
bazel_dep(name = "rules_cc", version = "0.0.9")
bazel_dep(name = "rules_rocm")
local_path_override(
    module_name = "rules_rocm",
    path = %q,
)

`
	moduleTail = `rocm = use_extension("@rules_rocm//bzl:extensions.bzl", "rocm")
use_repo(rocm, "config_rocm_hipcc", "local_config_rocm")
`
)

// cmdWorkspace makes a directory a workspace in which @rules_rocm is $RULES. A
// WORKSPACE.tail or MODULE.tail there replaces the lines that use the rules.
func (b *bazel) cmdWorkspace(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) > 1 {
		ts.Fatalf("usage: workspace [DIR]")
	}
	dir := ts.MkAbs(cmp.Or(strings.Join(args, ""), "."))
	write := func(name, head, tailName, tail string) {
		custom, err := os.ReadFile(filepath.Join(dir, tailName))
		if !os.IsNotExist(err) {
			ts.Check(err)
			tail = string(custom)
		}
		ts.Check(offline.WriteFile(filepath.Join(dir, name), fmt.Sprintf(head, ts.Getenv("RULES"))+tail))
	}
	if b.Mode == offline.Workspace {
		write("WORKSPACE", workspaceHead, "WORKSPACE.tail", workspaceTail)
		return
	}
	write("MODULE.bazel", moduleHead, "MODULE.tail", moduleTail)
	if b.Major == 6 {
		// Bazel 6 finds a workspace by this file. The second one keeps it from loading the built-in repositories.
		ts.Check(offline.WriteFile(filepath.Join(dir, "WORKSPACE"), ""))
		ts.Check(offline.WriteFile(filepath.Join(dir, "WORKSPACE.bzlmod"), ""))
	}
}
