package cli

import (
	"fmt"
	"strings"
)

const helpTail = `
Flags go before or after the command. A flag beats its variable:
  --rocm-path DIR    ROCM_PATH               the install
  --targets LIST     TF_ROCM_AMDGPU_TARGETS  the targets, such as gfx90a,gfx1100
  --rocm-version V   ROCM_CONFIG_VERSION     the release, if no file records it
  --sysfs DIR        ROCM_CONFIG_SYSFS       a directory that stands for /sys
  --root DIR|FILE    a directory or snapshot that stands for /

show:    --format=summary, header, json, bzl or legacy
doctor:  --json; --compile also builds a small kernel for each target
both:    --xla DIR follows the behaviours of that checkout of XLA
kernels: --json; --filter REGEXP and --target T choose kernels; --block-size N
         is that of the launch; --fail-on-spills
vendor:  --prebuilt adds this binary; --dry-run shows the diff; --check fails
         if the tree is out of date; --into SUBDIR; --compat tf2.15|2025|2026;
         --reread replaces the calls' behaviours by those that the tree shows

Exit status: 0 usable, 1 not usable, 2 bad usage.
`

func help(*invocation) exitStatus {
	var text strings.Builder
	text.WriteString("rocm_config finds a ROCm install and the GPUs to build for.\n\nUsage: rocm_config [COMMAND] [FLAGS]\n\n")
	for _, cmd := range commands() {
		fmt.Fprintf(&text, "  %-22s%s\n", cmd.name+" "+cmd.usage, cmd.summary)
	}
	return printOutput(text.String() + helpTail)
}
