package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"rules_rocm/internal/actions/crosstool"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/output/repository"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// testKernel is the program that --compile builds. It needs HIP's headers, the device libraries and the HIP runtime. It
// is never run.
const testKernel = `#include <hip/hip_runtime.h>

__global__ void wave(float* values) { values[threadIdx.x] = sinf(values[threadIdx.x]); }

int main() {
  float* values = nullptr;
  if (hipMalloc(&values, 64 * sizeof(float)) != hipSuccess) return 1;
  hipLaunchKernelGGL(wave, dim3(1), dim3(64), 0, 0, values);
  return hipDeviceSynchronize() != hipSuccess;
}
`

const (
	sourceName    = "kernel.hip"
	stepTimeLimit = 2 * time.Minute
)

// Outcome is how the build for one target ended.
type Outcome string

// The outcomes of a test build.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Crashed  Outcome = "crashed"
	NotTried Outcome = "not tried"
)

// Build is the test build for one target.
type Build struct {
	Target  string  `json:"target"`
	Outcome Outcome `json:"outcome"`
}

// buildFailure is one reason for which test builds failed, with the targets that it affects.
type buildFailure struct {
	code     finding.Code
	what     string
	fix      string
	evidence []string
	targets  []string
}

// testBuilder builds testKernel in a temporary directory.
type testBuilder struct {
	*checker
	settings *toolkit.Settings
	dir      string
	// keep is set once dir holds the reproducer of a crash.
	keep     bool
	failures []buildFailure
}

// runTestBuilds compiles and links testKernel for each target. It does not try if configuring failed, since the
// compiler would only report the same problem less clearly.
func (e *checker) runTestBuilds(interrupt context.Context, progress io.Writer) {
	for _, t := range e.Config.Targets {
		e.Builds = append(e.Builds, Build{t.String(), NotTried})
	}
	if e.Config.Findings.Failed() || !e.h.Live() {
		return
	}
	if len(e.Builds) == 0 {
		e.Findings.Error(finding.CompileFailed, "--compile has no target to build for", "name one, as in --targets=gfx90a")
		return
	}
	b := testBuilder{checker: e, settings: repository.DriverSettings(e.Config, placement.Placement{})}
	var err error
	if b.dir, err = os.MkdirTemp("", "rocm_doctor"); err == nil {
		defer b.removeDir()
		err = os.WriteFile(path.Join(b.dir, sourceName), []byte(testKernel), 0o666)
	}
	if err != nil {
		e.Findings.Error(finding.CompileFailed, "cannot write the test kernel: "+err.Error(), "set TMPDIR to a directory that can be written")
		return
	}
	for i, t := range e.Config.Targets {
		fmt.Fprintf(progress, "[%d/%d] building for %s ... ", i+1, len(e.Builds), t)
		if e.Builds[i].Outcome = b.build(t, progress); interrupt.Err() != nil {
			b.keep = false
			fmt.Fprintln(progress, "interrupted")
			return
		}
		fmt.Fprintln(progress, e.Builds[i].Outcome)
	}
	for _, f := range b.failures {
		e.Findings.Error(f.code, f.what+" for "+strings.Join(f.targets, ", "), f.fix, f.evidence...)
	}
}

func (b *testBuilder) removeDir() {
	if !b.keep {
		_ = os.RemoveAll(b.dir) // A failure only leaves files in the temporary directory.
	}
}

// build compiles with clang and links with the host compiler, as a Bazel build does.
func (b *testBuilder) build(t gfx.Target, progress io.Writer) Outcome {
	source, object := path.Join(b.dir, sourceName), path.Join(b.dir, "kernel.o")
	for _, s := range []step{
		{"compile", t, []string{"-x", "rocm", "--offload-arch=" + t.String(), "-O2", "-fcrash-diagnostics-dir=" + b.dir, "-c", source, "-o", object}},
		{"link", t, slices.Concat([]string{object}, b.settings.Runtime, []string{"-lstdc++", "-o", path.Join(b.dir, "kernel")})},
	} {
		if outcome := b.runStep(s, progress); outcome != Passed {
			return outcome
		}
	}
	return Passed
}

// step is one call of the driver.
type step struct {
	verb   string
	target gfx.Target
	args   []string
}

// runStep runs a step, and repeats it after a crash, up to maxAttempts times.
func (b *testBuilder) runStep(s step, progress io.Writer) Outcome {
	cmd, err := crosstool.Plan(b.settings, clangopt.Parse(s.args), b.h.Getenv)
	if err != nil {
		return b.fail(s, err)
	}
	var crashes []host.Result
	for len(crashes) < maxAttempts {
		if len(crashes) > 0 {
			fmt.Fprint(progress, "crashed, again ... ")
		}
		result, err := b.h.Run(host.Command{Args: cmd.Args, Unset: cmd.Unset, Limit: stepTimeLimit})
		if err == nil && crashCause(result) != "" {
			crashes = append(crashes, result)
			continue
		}
		if len(crashes) > 0 {
			b.crashedOnce(s, cmd, crashes)
		}
		if err == nil && result.Status != 0 {
			err = errors.New(diagnostics(result))
		} else if err != nil {
			err = fmt.Errorf("%s %w", cmd.Args[0], err)
		}
		if err != nil {
			return b.fail(s, err)
		}
		return Passed
	}
	b.crashRepeats(s, cmd, crashes[0])
	return Crashed
}

// diagnostics returns the first few lines of a failed run that say what went wrong.
func diagnostics(r host.Result) string {
	if line := loaderComplaint(r.Stderr); line != "" {
		return line
	}
	var lines []string
	for line := range strings.Lines(r.Stderr) {
		if len(lines) < 3 && slices.ContainsFunc([]string{"error", "undefined", "cannot"}, func(word string) bool { return strings.Contains(line, word) }) {
			lines = appendNew(lines, fmt.Sprintf("%.300s", strings.TrimSpace(line)))
		}
	}
	if lines == nil {
		return "the compiler " + r.Complaint()
	}
	return strings.Join(lines, "\n")
}

func (b *testBuilder) fail(s step, err error) Outcome {
	message := strings.ReplaceAll(err.Error(), b.dir+"/", "")
	f := buildFailure{
		code: finding.CompileFailed, what: "a small kernel does not " + s.verb, evidence: strings.Split(message, "\n"),
		fix: "fix the other findings first; if there are none, report this with the output of rocm_config snapshot",
	}
	if strings.Contains(message, "Producer: 'LLVM") || strings.Contains(message, "cannot find ROCm device library") {
		f.code, f.what = finding.BitcodeMismatch, "clang cannot use the bitcode"
		f.fix = b.request.BitcodeMismatchFix()
		f.evidence = append(f.evidence, b.Config.DescribeClang(), "bitcode in "+b.Config.Bitcode.Dir)
	}
	if loaderComplaint(message) != "" {
		f.code, f.what = finding.CannotLoad, "a tool of the compiler cannot start, so nothing builds"
		f.fix = "install the library that the loader names, or add its directory to LD_LIBRARY_PATH"
		if known := b.Findings.With(finding.CannotLoad); len(known) > 0 && strings.Contains(known[0].What, "cannot start") {
			f.fix = known[0].Fix
		}
	}
	b.record(f, s.target)
	return Failed
}

// record adds a target to the failure whose text is the same but for the target's name, or adds a new failure.
func (b *testBuilder) record(f buildFailure, t gfx.Target) {
	withoutTarget := func(f buildFailure, target string) string {
		return f.what + strings.ReplaceAll(strings.Join(f.evidence, "\n"), target, "")
	}
	i := slices.IndexFunc(b.failures, func(seen buildFailure) bool {
		return withoutTarget(seen, seen.targets[0]) == withoutTarget(f, t.String())
	})
	if i < 0 {
		i, b.failures = len(b.failures), append(b.failures, f)
	}
	b.failures[i].targets = append(b.failures[i].targets, t.String())
}
