package cli

import (
	"fmt"
	"strings"
)

const flagHelp = `
Flags may come before or after the command. A flag overrides its variable:
  --rocm-path DIR    ROCM_PATH               the ROCm install
  --targets LIST     TF_ROCM_AMDGPU_TARGETS  GPU targets, such as gfx90a,gfx1100
  --rocm-version V   ROCM_CONFIG_VERSION     the release, if no file records it
  --sysfs DIR        ROCM_CONFIG_SYSFS       read DIR in place of /sys
  --root DIR|FILE    read a directory or a snapshot in place of this machine

Flags of show:
  --format F         summary (the default), header, json, bzl or legacy
  --xla DIR          behave as the ROCm rules in that checkout of XLA do

Flags of doctor:
  --compile          also compile and link a small kernel for each target
  --json             print the report as JSON
  --xla DIR          as for show

Flags of kernels:
  --filter REGEXP    list only the kernels whose name matches
  --target T         list only the kernels for that GPU target
  --block-size N     compute occupancy for launches of N threads per block
  --fail-on-spills   exit with 1 if a kernel spills registers
  --json             print the list as JSON

Flags of vendor:
  --into SUBDIR      where to put the copy (default: third_party/rules_rocm)
  --prebuilt         copy this binary too, so that the tree's users need no Go
  --dry-run          print the diff and write nothing
  --check            exit with 1 if the tree is out of date
  --compat NAME      use a preset: tf2.15, 2025 or 2026
  --reread           read the behaviours from the tree's old ROCm rules again

Exit status: 0 on success, 1 on an error, 2 on bad usage.
`

func help(*invocation) exitStatus {
	var forUsers, forBazel strings.Builder
	for _, cmd := range commands() {
		list := &forUsers
		if cmd.runByBazel {
			list = &forBazel
		}
		fmt.Fprintf(list, "  %-22s%s\n", cmd.name+" "+cmd.usage, cmd.summary)
	}
	return printOutput("rocm_config finds a ROCm install and the GPUs to build for.\n\nUsage: rocm_config [COMMAND] [FLAGS]\n\n" +
		"Commands (the default is show):\n" + forUsers.String() + "\nCommands that the Bazel rules run:\n" + forBazel.String() + flagHelp)
}
