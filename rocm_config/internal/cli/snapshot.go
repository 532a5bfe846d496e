package cli

import (
	"fmt"
	"os"

	"rules_rocm/rocm_config/internal/output/capture"
	"rules_rocm/rocm_config/internal/policy/config"
)

// snapshot succeeds even if configuring fails, since a broken machine is the one that gets reported.
func snapshot(c *invocation) exitStatus {
	h, request, err := c.openHost()
	if err != nil {
		return failure(err)
	}
	flags := map[string]string{}
	for _, f := range c.requestFlags(new(config.Request)) {
		if *f.value != "" {
			flags[f.name] = *f.value
		}
	}
	archive, caveats := capture.Take(h, request, flags)
	for _, caveat := range caveats {
		fmt.Fprintln(os.Stderr, "rocm_config:", caveat)
	}
	return printOutput(string(archive))
}
