// Package launcher gives a test GPUs of its own, which its code fits, and then becomes the test.
package launcher

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
)

// RequestSuffix turns the name of a link to rocm_config into that of its Request. If that file exists, the link is a launcher.
// A script could not take its place, since a debugger or a profiler in --run_under needs a real program.
const RequestSuffix = ".gpus.json"

// A Request is what the rules have written for one test.
type Request struct {
	Label string `json:"label"`
	GPUs  int    `json:"gpus"`
	// TestsPerGPU is the most tests, with this one, that may use each of its GPUs.
	TestsPerGPU int `json:"tests_per_gpu"`
	// TargetLists has the GPU targets of each library. A GPU must run some code of every list.
	TargetLists [][]string `json:"target_lists"`
	// Environment has the variables that the build obeyed. Those of the test take precedence.
	Environment map[string]string `json:"environment"`
	// Program is the test, in the launcher's directory. If it is "", the first argument is the program.
	Program string `json:"program"`
}

// emulatorVariable is set where the emulator stands in for the GPUs.
const emulatorVariable = "ROCJITSU_RUNTIME_DIR"

// Run returns only if the test cannot be started. args[0] is the launcher.
func Run(args []string) error {
	var r Request
	data, err := os.ReadFile(args[0] + RequestSuffix)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		return err
	}
	program := path.Dir(args[0]) + "/" + r.Program
	if r.Program == "" {
		if args = args[1:]; len(args) == 0 {
			return errors.New("no program was given: use this as --run_under=" + r.Label)
		}
		program = args[0]
	}
	if program, err = exec.LookPath(program); err != nil {
		return err
	}
	if os.Getenv(emulatorVariable) == "" {
		if err := r.reserve(); err != nil {
			return err
		}
	}
	return fmt.Errorf("cannot start %s: %w", program, unix.Exec(program, args, os.Environ()))
}

// reserve waits for the GPUs, and changes this process's variables so that the runtime sees only those.
func (r Request) reserve() error {
	if outer, isNested := outerLauncher(); isNested {
		// Its locks cover this process too, and waiting for them would never end.
		if c, err := r.choices(); err == nil && len(c.gpus) == outer.GPUs && len(c.gpus) >= r.GPUs {
			return c.showOnly(c.gpus[:r.GPUs])
		}
		if err := outer.undo(); err != nil {
			return fmt.Errorf("%s needs other GPUs than the launcher around it holds: %w", r.Label, err)
		}
	}
	for name, value := range r.Environment {
		if _, isSet := os.LookupEnv(name); !isSet {
			if err := os.Setenv(name, value); err != nil {
				return err
			}
		}
	}
	c, err := r.choices()
	if err != nil {
		return err
	}
	table, err := openLocks(c.lockFiles)
	if err != nil {
		return err
	}
	start, hasWaited := time.Now(), false
	taken, err := table.take(c.gpus, r.GPUs, r.TestsPerGPU, func() {
		hasWaited = true
		fmt.Fprintf(os.Stderr, "Waiting for %s that other tests are using.\n", countGPUs(r.GPUs))
	})
	if err != nil {
		return fmt.Errorf("cannot lock a GPU through %s: %w", table.name, err)
	}
	if hasWaited {
		fmt.Fprintf(os.Stderr, "Waited %.1f s for %s. That counts against the test's time limit.\n", time.Since(start).Seconds(), countGPUs(r.GPUs))
	}
	return errors.Join(announce(table, r.GPUs), c.showOnly(taken))
}

func (r Request) choices() (choices, error) {
	h, err := host.Open("")
	if err != nil {
		return choices{}, err
	}
	return r.choose(h, config.Resolve(h, config.Request{}, config.Need{Targets: true, AllowNoTargets: true, ListGPUs: true}))
}

// showOnly sets the masks. HIP's own mask counts within ROCr's, and has been applied already.
func (c choices) showOnly(gpus []config.RunTimeGPU) error {
	var indices []string
	for _, g := range gpus {
		indices = append(indices, strconv.Itoa(g.Index))
	}
	err := errors.Join(os.Setenv(string(envvar.ROCRVisible), strings.Join(indices, ",")), os.Unsetenv(string(envvar.HIPVisible)), os.Unsetenv(string(envvar.CUDAVisible)))
	if c.needsXNACK {
		err = errors.Join(err, os.Setenv(string(envvar.XNACK), "1"))
	}
	return err
}
