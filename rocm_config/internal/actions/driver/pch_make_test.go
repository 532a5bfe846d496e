package driver

import (
	"testing"

	"rules_rocm/rocm_config/internal/actions/hostcc"
)

func TestAllowsPrecompiling(t *testing.T) {
	for _, c := range []struct {
		args         string
		device, host bool
	}{
		{"-O3 -include hip/hip_runtime.h", true, true},
		{"-O3 -O0", false, true},
		{"-DA", false, true},
		{"-O2 -g", false, false},
		{"-O2 -g -g0", true, true},
		{"-O2 -g0 -gline-tables-only", false, false},
		{"-O2 -fsanitize=address -g0", false, false},
		{"-O2 -include own.h", false, false},
		{"-O2 --include=own.h", false, false},
		{"-O2 @options", false, false},
	} {
		args := parseArguments(split(t, c.args))
		if device, host := args.allowsPrecompiling(hostcc.Device), args.allowsPrecompiling(hostcc.Host); device != c.device || host != c.host {
			t.Errorf("%s: got %v for the device and %v for the host", c.args, device, host)
		}
	}
}
