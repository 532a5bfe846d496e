// Command rocm_config finds a ROCm install and its GPUs, and is the compiler driver of the builds
// that use them. It is the driver when it is called by the driver's name.
package main

import (
	"os"
	"path"

	"rules_rocm/rocm_config/internal/cli"
	"rules_rocm/rocm_config/internal/driver"
)

func main() {
	if path.Base(os.Args[0]) == driver.Name {
		os.Exit(cli.Drive(os.Args[0], os.Args[1:]))
	}
	os.Exit(cli.Main(os.Args[1:]))
}
