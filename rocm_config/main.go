// Command rocm_config finds a ROCm install and its GPUs, and is the compiler driver of the builds
// that use them. It is the driver, or the emulator's launcher, when it is called by that name.
package main

import (
	"os"
	"path"

	"rules_rocm/rocm_config/internal/actions/driver"
	"rules_rocm/rocm_config/internal/actions/emulator"
	"rules_rocm/rocm_config/internal/cli"
)

func main() {
	switch path.Base(os.Args[0]) {
	case driver.Name:
		os.Exit(cli.RunDriver(os.Args[0], os.Args[1:]))
	case emulator.LauncherName:
		os.Exit(cli.RunEmulator(os.Args[1:]))
	}
	os.Exit(cli.Main(os.Args[1:]))
}
