package hip

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/fixture/testenv"
)

const kernelSource = `#define KERNEL __attribute__((global))
extern "C" int hipLaunchKernel(const void*, ...);
KERNEL void scale(float* x, int n) {
#ifdef WARNS
#pragma unroll
#endif
  for (int i = 0; i < n; i++) { x[i] *= SCALE; if (x[i] > 2) i--; __builtin_amdgcn_s_barrier(); }
#ifdef LARGE_FRAME
  volatile float frame[64];
  frame[n] = x[0];
#endif
#ifdef FAILS
  asm volatile("no_such_instruction");
#endif
#ifdef UNLINKED
  __attribute__((device)) void defined_nowhere();
  defined_nowhere();
#endif
}
`

// devicePipeline returns the jobs that a clang runs for kernelSource and one GPU target.
func devicePipeline(t *testing.T, clang, options string) pipeline {
	t.Helper()
	call := strings.Fields(clang + " -O2 -nogpuinc -nogpulib --offload-arch=gfx906 --offload-arch=gfx90a -c k.hip -o k.o " + options)
	write(t, "k.hip", kernelSource)
	jobs, _, err := askJobs(&toolkit.Settings{}, call, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	divided, err := divide(jobs, []string{"gfx906", "gfx90a"})
	if err != nil {
		t.Fatal(err)
	}
	return pipeline{Jobs: divided.devices["gfx90a"]}
}

// inTwoStages runs a pipeline as the verbs compile and codegen do.
func inTwoStages(t *testing.T, p pipeline) (code []byte, m mark) {
	t.Helper()
	a := &action{output: "staged", messages: t.Output()}
	r := runner{a, p, t.TempDir()}
	err := r.runJobs([]job{firstStage(p.Jobs[0])})
	if err == nil {
		err = writeJSON("stage.json", secondStage(p))
	}
	if err == nil {
		err = (&codegen{r.path(inputFile), "stage.json", "mark.json"}).run(a)
	}
	if err != nil {
		t.Fatal(err)
	}
	code, _ = os.ReadFile("staged")
	m, _ = readJSON[mark]("mark.json")
	return code, m
}

func TestTheSecondStage(t *testing.T) {
	clang := testenv.Need(t, testenv.Clang19) + "/bin/clang++"
	t.Chdir(t.TempDir())
	for _, options := range []string{"-DSCALE=2", "-DSCALE=2 -g", "-DSCALE=2 -O0"} {
		p := devicePipeline(t, clang, options)
		r := runner{&action{messages: io.Discard}, p, t.TempDir()}
		if err := r.runJobs(p.Jobs); err != nil || r.deliver("plain") != nil {
			t.Fatal(err)
		}
		plain, _ := os.ReadFile("plain")
		if code, m := inTwoStages(t, p); !bytes.Equal(code, plain) || m.Failed || m.Warnings != nil {
			t.Errorf("%s: two stages give other code, or the mark %v", options, m)
		}
	}
	if _, m := inTwoStages(t, devicePipeline(t, clang, "-DSCALE=2 -DWARNS")); !slices.Equal(m.Warnings, []string{"pass-failed"}) || !m.OnlyLoops {
		t.Errorf("a loop that cannot be unrolled leaves the mark %v", m)
	}
	if _, m := inTwoStages(t, devicePipeline(t, clang, "-DSCALE=2 -DWARNS -DLARGE_FRAME -Wframe-larger-than=16")); len(m.Warnings) != 2 || m.OnlyLoops {
		t.Errorf("that and a warning of the code generator leave the mark %v", m)
	}
	if _, m := inTwoStages(t, devicePipeline(t, clang, "-DSCALE=2 -DFAILS")); !m.Failed {
		t.Errorf("a wrong instruction leaves the mark %v", m)
	}
	if _, m := inTwoStages(t, devicePipeline(t, clang, "-DSCALE=2 -DWARNS -DUNLINKED")); !m.Failed {
		t.Errorf("a warning, and then an error of the linker, leave the mark %v", m)
	}

	one, other := devicePipeline(t, clang, "-DSCALE=2"), devicePipeline(t, clang, "-DSCALE=3 -Iinclude -Wall")
	if a, b := secondStage(one).Jobs[0], secondStage(other).Jobs[0]; !slices.Equal(a, b) {
		t.Errorf("the front end's options are in the second stage's key:\n%q\n%q", a, b)
	}
	if !allowsTwoStages(one.Jobs[0], nil) || allowsTwoStages(devicePipeline(t, clang, "-Rpass=inline").Jobs[0], nil) {
		t.Error("exactly the compile that asks for remarks must be one stage")
	}
}

// The device libraries bring the name "srcloc" into every module. Rewriting each one as text would cost a fifth of its time.
func TestOnlyAModuleWithAssemblyIsRewritten(t *testing.T) {
	for _, tool := range []testenv.Tool{testenv.Clang19, testenv.Clang24} {
		clang := testenv.Need(t, tool) + "/bin/clang++"
		t.Chdir(t.TempDir())
		write(t, "library.hip", `__attribute__((device)) void unused() { asm volatile("s_nop 0"); }`)
		library := exec.Command(clang, strings.Fields("-nogpuinc -nogpulib --offload-arch=gfx90a --cuda-device-only -emit-llvm -c library.hip -o library.bc")...)
		if output, err := library.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		for options, wantsText := range map[string]bool{"": false, "-g": false, "-DFAILS": true, "-DFAILS -g": true} {
			p := devicePipeline(t, clang, "-DSCALE=2 "+options)
			r := runner{&action{messages: t.Output()}, p, t.TempDir()}
			err := r.runJobs([]job{firstStage(p.Jobs[0]).withOptions("-mlink-builtin-bitcode", "library.bc")})
			bitcode, _ := os.ReadFile(r.path(inputFile))
			if err := errors.Join(err, r.withStableLocations(bitcode)); err != nil {
				t.Fatal(err)
			}
			if result, _ := os.ReadFile(r.path(inputFile)); bytes.Equal(result, bitcode) == wantsText {
				t.Errorf("%s %s: rewritten is %t", clang, options, !wantsText)
			}
		}
	}
}

func TestOnlyACrashOfTheSecondStageLeavesThePassToThePlainJob(t *testing.T) {
	t.Chdir(t.TempDir())
	for signal, isMarked := range map[string]bool{"SEGV": true, "KILL": false} {
		if err := writeJSON("stage.json", pipeline{Jobs: []job{{"sh", "-c", "kill -" + signal + " $$"}}}); err != nil {
			t.Fatal(err)
		}
		err := (&codegen{"input.bc", "stage.json", signal + ".json"}).run(&action{output: "staged", messages: io.Discard})
		if m, _ := readJSON[mark](signal + ".json"); (err == nil) != isMarked || m.Failed != isMarked {
			t.Errorf("SIG%s gives the error %v and the mark %v", signal, err, m)
		}
	}
}
