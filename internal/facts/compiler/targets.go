package compiler

import (
	"strings"

	"rules_rocm/internal/facts/host"
)

// AskProcessors runs clang for the processors that it supports. It returns nil if clang cannot list them.
func AskProcessors(h *host.Host, clang string) []string {
	result, err := h.Run(host.Command{Args: []string{clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"}})
	if err != nil || result.Status != 0 {
		return nil
	}
	var names []string
	for line := range strings.Lines(result.Stdout + result.Stderr) {
		if name := strings.TrimSpace(line); strings.HasPrefix(name, "gfx") {
			names = append(names, name)
		}
	}
	return names
}

// AskTarget runs clang to see whether it accepts a target ID. If clang fails for another reason, known is
// false.
func AskTarget(h *host.Host, clang, id string) (accepted, known bool) {
	result, err := h.Run(host.Command{Args: []string{clang, "-###", "-nogpulib", "-nogpuinc", "-x", "hip", "-c", "/dev/null", "--offload-arch=" + id}})
	refused := strings.Contains(result.Stderr, "invalid target ID")
	return !refused, err == nil && (refused || result.Status == 0)
}
