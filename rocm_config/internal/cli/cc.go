package cli

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/driver"
	"rules_rocm/rocm_config/internal/output/repository"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// Drive is the program when it is called by the driver's name. It uses the settings beside it, or,
// outside a generated repository, does what the cc command does.
func Drive(program string, args []string) int {
	stored, err := driver.ReadSettings(path.Join(path.Dir(program), driver.SettingsName))
	if errors.Is(err, fs.ErrNotExist) {
		return int(cc(&call{operands: args}))
	} else if err != nil {
		return int(failure(err))
	}
	return int(drive(&stored, args, processEnv))
}

// cc configures from the files of the machine, starting no program but the one that compiles.
func cc(c *call) status {
	h, request, err := c.open()
	if err != nil {
		return failure(err)
	}
	cfg := config.Resolve(h, request, config.ForDriver())
	if cfg.Findings.Failed() {
		return report(cfg.Findings.Only(finding.Error))
	}
	args := c.operands
	if c.dryRun || !h.Live() {
		args = append(slices.Clip(args), "--dry-run")
	}
	return drive(repository.DriverSettings(cfg, placement.Placement{}), args, func(name envvar.Name) string {
		value := h.Getenv(name)
		if name == envvar.ActionTargets && (strings.TrimSpace(value) == "" || c.targets != "") {
			return strings.Join(gfx.Strings(cfg.Targets), ",")
		}
		return value
	})
}

func drive(s *driver.Settings, args []string, getenv driver.Getenv) status {
	code, err := driver.Run(s, args, getenv)
	if err != nil {
		return max(status(code), failure(err))
	}
	return status(code)
}

// processEnv reads this process's environment, for the commands that run inside a build and have no host.
func processEnv(name envvar.Name) string { return os.Getenv(string(name)) }
