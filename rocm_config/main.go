// Command rocm_config finds a ROCm install and its GPUs, and is the compiler driver of the builds
// that use them. Under other names it is the C++ toolchain's compiler, the HIP rules' actions, or a test's launcher.
package main

import (
	"os"
	"path"

	"rules_rocm/internal/actions/crosstool"
	"rules_rocm/internal/actions/emulator"
	"rules_rocm/internal/actions/hip"
	"rules_rocm/internal/actions/launcher"
	"rules_rocm/internal/cli"
)

func main() {
	if _, err := os.Stat(os.Args[0] + launcher.RequestSuffix); err == nil {
		os.Exit(cli.RunLauncher(os.Args))
	}
	switch path.Base(os.Args[0]) {
	case crosstool.Name:
		os.Exit(cli.RunDriver(os.Args[0], os.Args[1:]))
	case hip.Name:
		os.Exit(hip.Main(os.Args[1:]))
	case emulator.LauncherName:
		os.Exit(cli.RunEmulator(os.Args[1:]))
	}
	os.Exit(cli.Main(os.Args[1:]))
}
