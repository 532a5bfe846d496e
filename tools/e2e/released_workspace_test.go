package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rules_rocm/tools/internal/offline"
	"rules_rocm/tools/internal/testenv"
)

// A userWorkspace is a workspace that uses the checkout as a user would, and in which names are tried.
type userWorkspace struct {
	checkoutUnderTest
	t     *testing.T
	bazel *bazel
	root  string
	env   []string
	// rocmEnabled sets TF_NEED_ROCM.
	rocmEnabled bool
	// packages counts the probes so far, so that no output is taken for a later probe's.
	packages int
}

// markerRules is //:marker.bzl. Each probe has a marker target, whose file is written only if the probe's package loads without an error.
const markerRules = `def _marker_impl(ctx):
    file = ctx.actions.declare_file("marker.txt")
    ctx.actions.write(file, ctx.attr.text)
    return [DefaultInfo(files = depset([file]))]

marker = rule(_marker_impl, attrs = {"text": attr.string()})

def _marker_repository_impl(ctx):
    ctx.file("BUILD")
    ctx.file("defs.bzl", "TEXT = ''")

marker_repository = repository_rule(_marker_repository_impl)
`

func (s checkoutUnderTest) newWorkspace(t *testing.T, flavor string) *userWorkspace {
	t.Helper()
	testenv.Need(t, testenv.ROCm)
	b := newBazel(t, flavors[flavor])
	takeSlot(t)
	check(t, b.Prepare(s.dir))
	w := &userWorkspace{checkoutUnderTest: s, t: t, bazel: b, root: t.TempDir()}
	t.Cleanup(func() { check(t, b.ShutDown()) })
	w.env = append(environment(t), "JAVA_HOME="+b.JavaHome(), "ROCM_CONFIG_BIN="+s.binary, "ROCM_PATH=/usr", "TF_ROCM_AMDGPU_TARGETS=gfx90a:xnack+,gfx1030")
	w.write(".bazelrc", "common --experimental_repo_remote_exec\n")
	w.write("BUILD", `filegroup(name = "user")`)
	w.write("marker.bzl", markerRules)
	if b.Mode == offline.Workspace {
		w.write("WORKSPACE", fmt.Sprintf(workspaceHead, s.dir)+workspaceTail)
	} else {
		w.writeModule("")
	}
	return w
}

func (w *userWorkspace) write(name, text string) {
	check(w.t, offline.WriteFile(filepath.Join(w.root, name), text))
}

func (w *userWorkspace) writeModule(more string) {
	w.write("MODULE.bazel", fmt.Sprintf(moduleHead, w.dir)+moduleTail+more)
}

// userErrorExitCodes are those with which Bazel reports an error in the command line or the workspace, rather than in itself.
var userErrorExitCodes = []int{1, 2, 3, 7, 48}

// try runs Bazel. After a user error it returns Bazel's messages as the error. Any other failure ends the test.
func (w *userWorkspace) try(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), 10*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	line := w.bazel.CommandLine(args...)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.root, w.env, &stdout, &stderr
	if w.rocmEnabled {
		cmd.Env = append(slices.Clip(cmd.Env), "TF_NEED_ROCM=1")
	}
	err := cmd.Run()
	if err == nil {
		return stdout.String(), nil
	}
	if exit, exited := errors.AsType[*exec.ExitError](err); !exited || !slices.Contains(userErrorExitCodes, exit.ExitCode()) {
		w.t.Fatalf("bazel %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return stdout.String(), errors.New(stderr.String())
}

func (w *userWorkspace) must(args ...string) string {
	stdout, err := w.try(args...)
	check(w.t, err)
	return stdout
}

// A probe is a package that uses one name.
type probe struct {
	// build is its BUILD file, which must set TEXT.
	build string
	// extension is the implementation of a module extension that it depends on, or "".
	extension string
}

// A probeResult is the outcome of a probe: its TEXT, or why it failed.
type probeResult struct {
	text string
	err  error
}

// buildProbes builds all the probes in one command.
func (w *userWorkspace) buildProbes(probes []probe) []probeResult {
	var packages, targets []string
	var usages strings.Builder
	for _, p := range probes {
		w.packages++
		pkg := fmt.Sprintf("probe%04d", w.packages)
		packages, targets = append(packages, pkg), append(targets, "//"+pkg+":marker")
		loads := "load('//:marker.bzl', 'marker')\n"
		if p.extension != "" {
			w.write(pkg+"/extension.bzl", "load('//:marker.bzl', 'marker_repository')\n"+p.extension+
				"\n    marker_repository(name = 'marker')\n\nextension = module_extension(_impl)\n")
			fmt.Fprintf(&usages, "use_repo(use_extension('//%[1]s:extension.bzl', 'extension'), %[1]s = 'marker')\n", pkg)
			loads += fmt.Sprintf("load('@%s//:defs.bzl', 'TEXT')\n", pkg)
		}
		w.write(pkg+"/BUILD", loads+p.build+"\nmarker(name = 'marker', text = TEXT)\n")
	}
	if usages.Len() > 0 {
		w.writeModule(usages.String())
		defer w.writeModule("")
	}
	_, buildErr := w.try(append([]string{"build", "--keep_going"}, targets...)...)
	results := make([]probeResult, len(probes))
	for i, pkg := range packages {
		text, err := os.ReadFile(filepath.Join(w.root, "bazel-bin", pkg, "marker.txt"))
		if err != nil && buildErr != nil {
			err = errors.New(firstErrorAbout(pkg, buildErr.Error()))
		}
		results[i] = probeResult{string(text), err}
	}
	return results
}

// firstErrorAbout returns the first of Bazel's messages that names a package, or all of them if none does.
func firstErrorAbout(pkg, stderr string) string {
	for message := range strings.SplitSeq("\n"+stderr, "\nERROR: ") {
		if strings.Contains(message, pkg) {
			message, _, _ = strings.Cut(message, "\nWARNING: ")
			return message
		}
	}
	return stderr
}

// findByProbing returns the finder for names that each have a probe.
func (w *userWorkspace) findByProbing(candidates func() []string, probeOf func(name string) probe) finder {
	return finder{candidates, func(names []string) map[string]string {
		probes := make([]probe, len(names))
		for i, name := range names {
			probes[i] = probeOf(name)
		}
		missing := map[string]string{}
		for i, each := range w.buildProbes(probes) {
			if each.err != nil && probes[i].extension != "" {
				each = w.buildProbes(probes[i : i+1])[0] // One module extension that fails stops the others.
			}
			if each.err != nil {
				missing[names[i]] = each.err.Error()
			}
		}
		return missing
	}}
}
