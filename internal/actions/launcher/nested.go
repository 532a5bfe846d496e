package launcher

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/envvar"
)

// heldVariable tells a launcher that it runs inside another, as a hip_test does under --run_under=run_on_gpu.
const heldVariable = "RULES_ROCM_HELD_GPUS"

// held is the value of heldVariable.
type held struct {
	GPUs       int    `json:"gpus"`
	Descriptor int    `json:"descriptor"`
	Inode      uint64 `json:"inode"`
	// Masks are the user's, which the outer launcher replaced.
	Masks map[envvar.Name]string `json:"masks"`
}

func maskNames() []envvar.Name {
	return []envvar.Name{envvar.ROCRVisible, envvar.HIPVisible, envvar.CUDAVisible}
}

func announce(table *locks, count int) error {
	var status unix.Stat_t
	if err := unix.Fstat(table.descriptor, &status); err != nil {
		return err
	}
	h := held{GPUs: count, Descriptor: table.descriptor, Inode: status.Ino, Masks: map[envvar.Name]string{}}
	for _, name := range maskNames() {
		if value, isSet := os.LookupEnv(string(name)); isSet {
			h.Masks[name] = value
		}
	}
	text, err := json.Marshal(h)
	return errors.Join(err, os.Setenv(heldVariable, string(text)))
}

func outerLauncher() (held, bool) {
	var h held
	return h, json.Unmarshal([]byte(os.Getenv(heldVariable)), &h) == nil
}

// undo frees the outer launcher's GPUs, and restores the user's masks.
func (h held) undo() error {
	var status unix.Stat_t
	if unix.Fstat(h.Descriptor, &status) != nil || status.Ino != h.Inode {
		return problem.New(fmt.Errorf("a program between the two has closed descriptor %d, so they cannot be freed", h.Descriptor), "run it without run_on_gpu")
	}
	err := (&locks{descriptor: h.Descriptor}).set(unix.F_UNLCK, 0, 0)
	for _, name := range maskNames() {
		if value, isSet := h.Masks[name]; isSet {
			err = errors.Join(err, os.Setenv(string(name), value))
		} else {
			err = errors.Join(err, os.Unsetenv(string(name)))
		}
	}
	return err
}
