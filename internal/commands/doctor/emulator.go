package doctor

import (
	"strings"

	"rules_rocm/internal/actions/emulator"
	"rules_rocm/internal/tables/finding"
)

// emulatorWithoutGPU tells a user who has no GPU that tests can run on AMD's emulator.
func emulatorWithoutGPU(e *checker) {
	if len(e.detected.GPUs) > 0 {
		return
	}
	found := emulator.Find(e.h, e.Config.Install)
	if !found.Usable() {
		return
	}
	var processors []string
	for _, config := range found.Configs {
		processors = append(processors, config.Processor)
	}
	e.Findings.Note(finding.Emulator, "there is no GPU, and this ROCm has AMD's emulator, for "+strings.Join(processors, ", "),
		"to run tests on it, build for one of those and pass --@rules_rocm//bzl:emulator", found.Library)
}
