package cli

import (
	"fmt"
	"os"

	"rules_rocm/internal/commands/capture"
)

// snapshot succeeds even if configuring fails, since a broken machine is the one that gets reported.
func snapshot(m *machine, _ []string) exitStatus {
	h, request, err := m.open(requestOptions{})
	if err != nil {
		return failure(err)
	}
	flags := map[string]string{}
	for name, value := range m.recordedFlags() {
		if *value != "" {
			flags[name] = *value
		}
	}
	archive, caveats := capture.Take(h, request, flags)
	for _, caveat := range caveats {
		fmt.Fprintln(os.Stderr, "rocm_config:", caveat)
	}
	return printOutput(string(archive))
}
