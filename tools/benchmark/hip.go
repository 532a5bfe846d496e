package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"rules_rocm/tools/internal/offline"
)

// matrixSource has six kernels, and with LARGE four more that take most of the time.
const matrixSource = `#include <hip/hip_runtime.h>

template <int N>
__global__ void Multiply(const float* a, const float* b, float* c) {
  float row[N] = {};
#pragma unroll
  for (int k = 0; k < N; k++)
#pragma unroll
    for (int j = 0; j < N; j++) row[j] += a[threadIdx.x * N + k] * b[k * N + j];
#pragma unroll
  for (int j = 0; j < N; j++) c[threadIdx.x * N + j] = tanhf(row[j]);
}

void* kernels[] = {(void*)Multiply<8>, (void*)Multiply<12>, (void*)Multiply<16>, (void*)Multiply<20>, (void*)Multiply<24>, (void*)Multiply<32>};
#ifdef LARGE
void* large[] = {(void*)Multiply<36>, (void*)Multiply<40>, (void*)Multiply<44>, (void*)Multiply<48>};
#endif
`

const fourTargets = "--@rules_rocm//bzl:targets=gfx900,gfx906,gfx908,gfx90a"

// hipLibrary compares one action for each target with the single call, on the real install.
func hipLibrary(b *bench) error {
	return b.withBazel(7, func(bazel *offline.Bazel) error {
		same := func(_, split, single string) bool { return split == single }
		clean := comparison{title: "hip_library, clean, four targets", rounds: max(b.rounds/40, 3), wall: true, agree: same}
		large := comparison{title: "hip_library, clean, four targets, a large source", rounds: clean.rounds, wall: true, agree: same}
		fifth := comparison{title: "hip_library, adding a fifth target", rounds: clean.rounds, wall: true, agree: same}
		for _, way := range []struct{ name, split string }{{"split", "True"}, {"single call", "False"}} {
			w, err := b.newWorkspace(bazel, "hip"+way.split, "ROCM_PATH=/usr")
			if err := errors.Join(err, writeFiles(w.dir, map[string]string{
				"matrix.hip": matrixSource,
				"BUILD":      "load('@rules_rocm//bzl:defs.bzl', 'hip_library')\nhip_library(name = 'matrix', srcs = ['matrix.hip'], split = " + way.split + ")\n",
			})); err != nil {
				return err
			}
			four := []string{"build", "-c", "opt", "//:matrix", fourTargets}
			five := []string{"build", "-c", "opt", "//:matrix", fourTargets + ",gfx1030"}
			clean.sides = append(clean.sides, side{way.name, func() (sample, error) { return w.buildObject([]string{"clean"}, four) }})
			large.sides = append(large.sides, side{way.name, func() (sample, error) { return w.buildObject([]string{"clean"}, append(four, "--copt=-DLARGE")) }})
			fifth.sides = append(fifth.sides, side{way.name, func() (sample, error) { return w.buildObject([]string{"clean"}, four, five) }})
		}
		return errors.Join(large.run(), clean.run(), fifth.run())
	})
}

// buildObject runs commands, and gives the digest of the resulting object as the last one's output.
func (w workspace) buildObject(commands ...[]string) (sample, error) {
	s, err := w.runLast(commands...)
	objects, _ := filepath.Glob(filepath.Join(w.dir, "bazel-bin/_hip/matrix/matrix.hip/*.o")) // the pattern is sound
	if err != nil || len(objects) != 1 {
		return s, errors.Join(err, fmt.Errorf("want one object, found %q", objects))
	}
	object, err := os.ReadFile(objects[0])
	s.output = fmt.Sprintf("%x", sha256.Sum256(object))
	return s, err
}
