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

// A userWorkspace is a workspace that uses the subject as a user would, and in which names are tried.
type userWorkspace struct {
	subject
	t     *testing.T
	bazel *bazel
	root  string
	env   []string
	// on says whether ROCm is on.
	on bool
	// packages counts the probes so far, so that no output is taken for a later probe's.
	packages int
}

// witnessRules is //:witness.bzl. A witness is built only if its package loads without an error.
const witnessRules = `def _witness_impl(ctx):
    file = ctx.actions.declare_file("witness.txt")
    ctx.actions.write(file, ctx.attr.text)
    return [DefaultInfo(files = depset([file]))]

witness = rule(_witness_impl, attrs = {"text": attr.string()})

def _witness_repository_impl(ctx):
    ctx.file("BUILD")
    ctx.file("defs.bzl", "TEXT = ''")

witness_repository = repository_rule(_witness_repository_impl)
`

func (s subject) newWorkspace(t *testing.T, flavor string) *userWorkspace {
	t.Helper()
	testenv.Need(t, testenv.ROCm)
	b := newBazel(t, flavors[flavor])
	takeSlot(t)
	check(t, b.Prepare(s.dir))
	w := &userWorkspace{subject: s, t: t, bazel: b, root: t.TempDir()}
	t.Cleanup(func() { check(t, b.ShutDown()) })
	w.env = append(environment(t), "JAVA_HOME="+b.JavaHome(), "ROCM_CONFIG_BIN="+s.binary, "ROCM_PATH=/usr", "TF_ROCM_AMDGPU_TARGETS=gfx90a:xnack+,gfx1030")
	w.write(".bazelrc", "common --experimental_repo_remote_exec\n")
	w.write("BUILD", `filegroup(name = "user")`)
	w.write("witness.bzl", witnessRules)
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

// Bazel exits with these when what it was asked for is at fault, and not Bazel itself.
var exitsOfRefusal = []int{1, 2, 3, 7, 48}

// try runs Bazel. The error holds what Bazel said in refusing; any other failure ends the test.
func (w *userWorkspace) try(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), 10*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	line := w.bazel.CommandLine(args...)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.root, w.env, &stdout, &stderr
	if w.on {
		cmd.Env = append(slices.Clip(cmd.Env), "TF_NEED_ROCM=1")
	}
	err := cmd.Run()
	if err == nil {
		return stdout.String(), nil
	}
	if exit, exited := errors.AsType[*exec.ExitError](err); !exited || !slices.Contains(exitsOfRefusal, exit.ExitCode()) {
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

// A testimony is what became of a probe: its TEXT, or why it failed.
type testimony struct {
	text string
	err  error
}

// witness builds all the probes in one command.
func (w *userWorkspace) witness(probes []probe) []testimony {
	var packages, targets []string
	var usages strings.Builder
	for _, p := range probes {
		w.packages++
		pkg := fmt.Sprintf("probe%04d", w.packages)
		packages, targets = append(packages, pkg), append(targets, "//"+pkg+":witness")
		loads := "load('//:witness.bzl', 'witness')\n"
		if p.extension != "" {
			w.write(pkg+"/extension.bzl", "load('//:witness.bzl', 'witness_repository')\n"+p.extension+
				"\n    witness_repository(name = 'witness')\n\nextension = module_extension(_impl)\n")
			fmt.Fprintf(&usages, "use_repo(use_extension('//%[1]s:extension.bzl', 'extension'), %[1]s = 'witness')\n", pkg)
			loads += fmt.Sprintf("load('@%s//:defs.bzl', 'TEXT')\n", pkg)
		}
		w.write(pkg+"/BUILD", loads+p.build+"\nwitness(name = 'witness', text = TEXT)\n")
	}
	if usages.Len() > 0 {
		w.writeModule(usages.String())
		defer w.writeModule("")
	}
	_, refusal := w.try(append([]string{"build", "--keep_going"}, targets...)...)
	testimonies := make([]testimony, len(probes))
	for i, pkg := range packages {
		text, err := os.ReadFile(filepath.Join(w.root, "bazel-bin", pkg, "witness.txt"))
		if err != nil && refusal != nil {
			err = errors.New(firstErrorAbout(pkg, refusal.Error()))
		}
		testimonies[i] = testimony{string(text), err}
	}
	return testimonies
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

// probed returns the finder for names that each have a probe.
func (w *userWorkspace) probed(candidates func() []string, probeOf func(name string) probe) finder {
	return finder{candidates, func(names []string) map[string]string {
		probes := make([]probe, len(names))
		for i, name := range names {
			probes[i] = probeOf(name)
		}
		absent := map[string]string{}
		for i, each := range w.witness(probes) {
			if each.err != nil && probes[i].extension != "" {
				each = w.witness(probes[i : i+1])[0] // One module extension that fails stops the others.
			}
			if each.err != nil {
				absent[names[i]] = each.err.Error()
			}
		}
		return absent
	}}
}
