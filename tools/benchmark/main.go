// Command benchmark measures the rules beside CMake and Ninja, and rocm_config beside TensorFlow's scripts and beside the floors: a Go
// program that does nothing, one that only execs, and bare clang. docs/performance.md has the
// method. Run it at the top of the checkout, after tools/setup.sh.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// bench is one run of the benchmark.
type bench struct {
	// The peer's parts. Each may be "".
	finder, enumerator, wrapper, workspace string
	topologies                             []string
	rounds                                 int
	// work chooses among the comparisons with CMake.
	work *regexp.Regexp

	checkout, scratch string
	rocm              string // a fabricated install with every component
	binary            string
}

type section struct {
	name string
	run  func(*bench) error
}

func sections() []section {
	return []section{
		{"versions", versions},
		{"targets", targets},
		{"memory", memory},
		{"kernel", kernel},
		{"bazel", underBazel},
		{"cmake", besideCMake},
		{"ccache", besideCCache},
		{"shortcuts", shortcuts},
		{"analysis", analysis},
		{"source", fromSource},
	}
}

func main() {
	b := &bench{work: regexp.MustCompile("")}
	for name, f := range map[string]struct {
		into  *string
		usage string
	}{
		"finder":     {&b.finder, "TensorFlow's find_rocm_config.py"},
		"enumerator": {&b.enumerator, "ROCm's rocm_agent_enumerator"},
		"workspace":  {&b.workspace, "a Bazel 6 workspace whose @local_config_rocm is TensorFlow's"},
		"wrapper":    {&b.wrapper, "TensorFlow's compiler wrapper, as generated for the ROCm in /usr"},
		"rocm":       {&b.rocm, "a fabricated install to use in place of our own"},
	} {
		flag.Func(name, f.usage, func(value string) (err error) { *f.into, err = filepath.Abs(value); return err })
	}
	flag.Func("sysfs", "a directory that stands for /sys; may be repeated (default: 2 and 63 made-up GPUs)", func(value string) error {
		dir, err := filepath.Abs(value)
		b.topologies = append(b.topologies, dir)
		return err
	})
	flag.IntVar(&b.rounds, "rounds", 200, "rounds of the quick measurements; the slow ones take fewer")
	flag.Func("work", "a regular expression that chooses among the titles of the sections cmake, ccache and shortcuts", func(value string) (err error) {
		b.work, err = regexp.Compile(value)
		return err
	})
	only := flag.String("only", "", "a regular expression that chooses sections")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) (err error) {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.checkout, err = os.Getwd(); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "benchmark"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := b.setUp(); err != nil {
		return err
	}
	for _, s := range sections() {
		if chosen.MatchString(s.name) {
			if err := s.run(b); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

func (b *bench) setUp() error {
	b.binary = b.path("rocm_config")
	if _, err := b.goBuild(b.scratch+"/", "./rocm_config", "./tools/benchmark/floor/...").run(); err != nil || b.rocm != "" {
		return err
	}
	b.rocm = b.path("rocm")
	if _, err := (program{args: []string{"testdata/installs/fabricated.sh", b.rocm, "6.0.2", "3000"}}).run(); err != nil {
		return err
	}
	// The peer's wrapper calls this compiler, which must cost as little as the floor's.
	return exec.Command("cp", "/bin/true", filepath.Join(b.rocm, "bin/hipcc")).Run()
}

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }

// goBuild builds as the repository rule and a release do.
func (b *bench) goBuild(output string, packages ...string) program {
	args := append([]string{"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output}, packages...)
	return program{args: args, env: append(os.Environ(), "CGO_ENABLED=0")}
}
