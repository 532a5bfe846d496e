package cli

import (
	"errors"

	"rules_rocm/internal/actions/emulator"
	"rules_rocm/internal/actions/launcher"
)

// RunEmulator is main when the binary is called by the name of the emulator's launcher, as the scripts of emulated
// tests do.
func RunEmulator(args []string) int {
	if len(args) < 3 {
		return int(usageError(errors.New("usage: " + emulator.LauncherName + " LIBRARY CONFIGURATION PROGRAM [ARG...]")))
	}
	return int(failure(emulator.Run(args[0], args[1], args[2:])))
}

// RunLauncher is main when the binary is the launcher of a test that needs GPUs.
func RunLauncher(args []string) int { return int(failure(launcher.Run(args))) }
