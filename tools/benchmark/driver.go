package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/tools/internal/offline"
)

const driverPath = "crosstool/clang/bin/crosstool_wrapper_driver_is_not_gcc"

// installDriver lays the driver out as the repository rule does, and returns its path. A compiler
// other than "" replaces clang in its settings.
func (b *bench) installDriver(rocm, compiler string) (string, error) {
	configured, err := program{args: []string{b.binary, "configure", "--targets=gfx90a", "--rocm-path=" + rocm}}.run()
	if err != nil {
		return "", err
	}
	var reply struct {
		Files  map[string]string
		Values struct{ Compiler struct{ Path string } }
	}
	if err := json.Unmarshal([]byte(configured.output), &reply); err != nil {
		return "", err
	}
	name := filepath.Join(filepath.Dir(driverPath), "settings.json")
	settings := reply.Files[name]
	if compiler != "" {
		settings = strings.Replace(settings, reply.Values.Compiler.Path, compiler, 1)
	}
	dir, err := os.MkdirTemp(b.scratch, "driver")
	driver := filepath.Join(dir, driverPath)
	return driver, errors.Join(err, offline.WriteFile(filepath.Join(dir, name), settings), os.Symlink(b.binary, driver))
}

// overhead compares drivers whose compiler does nothing. The peer's wrapper may be "", and runs in dir.
func (b *bench) overhead(wrapper, dir string) error {
	driver, err := b.installDriver(b.rocm, "/bin/true")
	if err != nil {
		return err
	}
	args := []string{"-x", "rocm", "--offload-arch=gfx90a", "-O2", "-std=c++17", "-MD", "-MF", b.path("a.d"), "-c", "a.cc", "-o", b.path("a.o")}
	for i := 0; len(args) < 230; i++ {
		args = append(args, "-iquote", fmt.Sprint("external/library_", i), "-isystem", fmt.Sprint("bazel-out/k8-opt/bin/external/library_", i), fmt.Sprint("-DMACRO_", i))
	}
	with := func(first ...string) func() (sample, error) {
		return program{args: slices.Concat(first, args), dir: dir}.run
	}
	c := comparison{title: fmt.Sprintf("Driver overhead, %d arguments", len(args)), rounds: b.rounds, sides: []side{
		{"ours", with(driver)},
		{"Go program that execs", with(b.path("exec"))},
	}}
	if wrapper != "" {
		c.sides = append(c.sides, side{"TensorFlow's wrapper", with(python, wrapper)})
	}
	return c.run()
}

// kernel compiles with the real clang. Bare clang gets the very command that our driver would run.
func kernel(b *bench) error {
	driver, err := b.installDriver("/usr", "")
	if err != nil {
		return err
	}
	if err := os.WriteFile(b.path("k.cc"), []byte("#include <hip/hip_runtime.h>\n__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n"), 0o666); err != nil {
		return err
	}
	args := []string{"--offload-arch=gfx90a", "-O2", "-MD", "-MF", "k.d", "-c", "k.cc", "-o", "k.o"}
	planned, err := program{args: slices.Concat([]string{driver, "--dry-run", "-x", "rocm"}, args)}.run()
	if err != nil {
		return err
	}
	bare, _, _ := strings.Cut(planned.output, " >")
	compile := func(line ...string) func() (sample, error) {
		return func() (sample, error) {
			// TensorFlow's wrapper drops the target's flag, and hipcc then takes it from this variable.
			s, err := program{args: line, dir: b.scratch, env: []string{"HCC_AMDGPU_TARGET=gfx90a"}}.run()
			object, readErr := os.ReadFile(b.path("k.o"))
			s.output = string(object)
			return s, errors.Join(err, readErr, os.Remove(b.path("k.o")))
		}
	}
	c := comparison{title: "A real kernel", rounds: max(b.rounds/8, 3), sides: []side{
		{"ours", compile(slices.Concat([]string{driver, "-x", "rocm"}, args)...)},
		{"bare clang", compile(strings.Fields(bare)...)},
		{"hipcc", compile(append([]string{"/usr/bin/hipcc", "-std=c++17"}, args...)...)},
	}}
	c.agree = func(name, ours, theirs string) bool {
		return ours == theirs || name != "bare clang" && strings.Contains(theirs, "amdhsa--gfx90a") && strings.Contains(theirs, "twice")
	}
	if b.wrapper != "" {
		c.sides = append(c.sides, side{"TensorFlow's wrapper", compile(slices.Concat([]string{python, b.wrapper, "-x", "rocm"}, args)...)})
	}
	return c.run()
}
