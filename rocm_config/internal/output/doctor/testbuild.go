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

	"rules_rocm/rocm_config/internal/actions/driver"
	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/output/repository"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// kernel needs HIP's headers, the device libraries and, to link, the runtime. It is never run.
const kernel = `#include <hip/hip_runtime.h>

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

// failure is a reason for which builds failed. Targets that share one share a finding.
type failure struct {
	code     finding.Code
	what     string
	cure     string
	evidence []string
	targets  []string
}

// builder builds the kernel in a scratch directory.
type builder struct {
	*exam
	settings *driver.Settings
	dir      string
	// keep is set once dir holds the reproducer of a crash.
	keep     bool
	failures []failure
}

// compile builds and links the kernel for each target. It does not try on a configuration that has
// failed, where the compiler could only say the same less clearly.
func (e *exam) compile(interrupt context.Context, progress io.Writer) {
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
	b := builder{exam: e, settings: repository.DriverSettings(e.Config, placement.Placement{})}
	var err error
	if b.dir, err = os.MkdirTemp("", "rocm_doctor"); err == nil {
		defer b.tidy()
		err = os.WriteFile(path.Join(b.dir, sourceName), []byte(kernel), 0o666)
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
		e.Findings.Error(f.code, f.what+" for "+strings.Join(f.targets, ", "), f.cure, f.evidence...)
	}
}

func (b *builder) tidy() {
	if !b.keep {
		_ = os.RemoveAll(b.dir) // A failure only leaves files in the temporary directory.
	}
}

// build takes the two steps of a Bazel build: clang compiles, and the host compiler links.
func (b *builder) build(t gfx.Target, progress io.Writer) Outcome {
	source, object := path.Join(b.dir, sourceName), path.Join(b.dir, "kernel.o")
	for _, s := range []step{
		{"compile", t, []string{"-x", "rocm", "--offload-arch=" + t.String(), "-O2", "-fcrash-diagnostics-dir=" + b.dir, "-c", source, "-o", object}},
		{"link", t, slices.Concat([]string{object}, b.settings.Runtime, []string{"-lstdc++", "-o", path.Join(b.dir, "kernel")})},
	} {
		if outcome := b.take(s, progress); outcome != Passed {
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

// take runs a step, and runs it again for as long as it crashes and has attempts left.
func (b *builder) take(s step, progress io.Writer) Outcome {
	cmd, err := driver.Plan(b.settings, s.args, b.h.Getenv)
	if err != nil {
		return b.fail(s, err)
	}
	var crashes []host.Result
	for len(crashes) < attempts {
		if len(crashes) > 0 {
			fmt.Fprint(progress, "crashed, again ... ")
		}
		result, err := b.h.Run(host.Command{Args: cmd.Args, Unset: cmd.Unset, Limit: stepTimeLimit})
		if err == nil && crashOf(result) != "" {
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

func (b *builder) fail(s step, err error) Outcome {
	said := strings.ReplaceAll(err.Error(), b.dir+"/", "")
	f := failure{
		code: finding.CompileFailed, what: "a small kernel does not " + s.verb, evidence: strings.Split(said, "\n"),
		cure: "cure the other findings first; if there are none, report this with the output of rocm_config snapshot",
	}
	if strings.Contains(said, "Producer: 'LLVM") || strings.Contains(said, "cannot find ROCm device library") {
		f.code, f.what = finding.BitcodeMismatch, "clang cannot use the bitcode"
		f.cure = b.request.PairCure()
		f.evidence = append(f.evidence, b.Config.DescribeClang(), "bitcode in "+b.Config.Bitcode.Dir)
	}
	if loaderComplaint(said) != "" {
		f.code, f.what = finding.CannotLoad, "a tool of the compiler cannot start, so nothing builds"
		f.cure = "install the library that the loader names, or add its directory to LD_LIBRARY_PATH"
		if known := b.Findings.With(finding.CannotLoad); len(known) > 0 && strings.Contains(known[0].What, "cannot start") {
			f.cure = known[0].Cure
		}
	}
	b.record(f, s.target)
	return Failed
}

func (b *builder) record(f failure, t gfx.Target) {
	anonymous := func(f failure, target string) string {
		return f.what + strings.ReplaceAll(strings.Join(f.evidence, "\n"), target, "")
	}
	i := slices.IndexFunc(b.failures, func(seen failure) bool { return anonymous(seen, seen.targets[0]) == anonymous(f, t.String()) })
	if i < 0 {
		i, b.failures = len(b.failures), append(b.failures, f)
	}
	b.failures[i].targets = append(b.failures[i].targets, t.String())
}
