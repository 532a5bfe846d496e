package cli

import (
	"errors"

	"rules_rocm/rocm_config/internal/actions/emulator"
)

// Emulate is the program when it is called by the launcher's name, as the scripts of bzl/private/hip/emulator.bzl do.
func Emulate(args []string) int {
	if len(args) < 3 {
		return int(misuse(errors.New("usage: " + emulator.LauncherName + " LIBRARY CONFIGURATION PROGRAM [ARG...]")))
	}
	return int(failure(emulator.Run(args[0], args[1], args[2:])))
}
