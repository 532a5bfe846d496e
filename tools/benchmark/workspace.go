package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"rules_rocm/tools/internal/offline"
)

// A workspace is a directory with an offline Bazel that runs in it.
type workspace struct {
	bazel *offline.Bazel
	dir   string
	env   []string
}

// withBazel calls use with a Bazel in WORKSPACE mode, and stops its servers afterwards.
func (b *bench) withBazel(major int, use func(*offline.Bazel) error) error {
	dir, err := os.MkdirTemp(b.scratch, "bazel") // several sections use one version
	if err != nil {
		return err
	}
	bazel, err := offline.New(offline.Flavor{Major: major, Mode: offline.Workspace}, dir)
	if err != nil {
		return err
	}
	bazel.JVMFlags = nil // as users run it
	if err := bazel.Prepare(b.checkout); err != nil {
		return err
	}
	return errors.Join(use(bazel), bazel.ShutDown())
}

// newWorkspace returns a workspace that uses the checkout's rules, with the binary at hand.
func (b *bench) newWorkspace(bazel *offline.Bazel, name string, env ...string) (workspace, error) {
	w := workspace{bazel, b.path(name), append(env, "TF_NEED_ROCM=1", "ROCM_CONFIG_BIN="+b.binary, "HOME="+b.scratch, "JAVA_HOME="+bazel.JavaHome())}
	return w, writeFiles(w.dir, map[string]string{"WORKSPACE": fmt.Sprintf(`local_repository(name = "rules_rocm", path = %q)
load("@rules_rocm//bzl:rocm_configure.bzl", "rocm_configure")
rocm_configure(name = "local_config_rocm")
`, b.checkout)})
}

func (w workspace) run(args ...string) (sample, error) {
	return program{args: w.bazel.CommandLine(args...), dir: w.dir, env: w.env}.run()
}

// runLast runs commands in turn, and returns the sample of the last.
func (w workspace) runLast(commands ...[]string) (last sample, err error) {
	for _, args := range commands {
		if last, err = w.run(args...); err != nil {
			break
		}
	}
	return last, err
}

func writeFiles(dir string, files map[string]string) error {
	problems := []error{os.MkdirAll(dir, 0o777)}
	for name, text := range files {
		problems = append(problems, offline.WriteFile(filepath.Join(dir, name), text))
	}
	return errors.Join(problems...)
}
