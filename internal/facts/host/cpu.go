package host

import (
	"strconv"

	"golang.org/x/sys/cpu"

	"rules_rocm/internal/format/version"
)

// X86Level returns the CPU's x86-64 microarchitecture level, from 1 to 4, or 0 for another
// architecture. It is not known for a directory, or for a snapshot that did not record it.
func (h *Host) X86Level() (level int, known bool) {
	result, err := h.runOrReplay([]string{"cpuid", "x86-64-level"}, func() (Result, error) {
		// Snapshots leave out an output of "0", which reads back as 0 all the same.
		return Result{Stdout: strconv.Itoa(x86Level())}, nil
	})
	return version.Major(result.Stdout), err == nil
}

// x86Level tests those features of each level of the x86-64 psABI that package cpu reports.
func x86Level() int {
	switch x := &cpu.X86; {
	case !x.HasSSE2:
		return 0
	case !x.HasSSE42 || !x.HasPOPCNT || !x.HasCX16:
		return 1
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasFMA:
		return 2
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512CD || !x.HasAVX512DQ || !x.HasAVX512VL:
		return 3
	}
	return 4
}
