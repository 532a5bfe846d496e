package cli

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/crosstool"
	"rules_rocm/rocm_config/internal/actions/toolkit"
	"rules_rocm/rocm_config/internal/output/repository"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// RunDriver is main when the binary is called by the driver's name. It reads the settings file beside the binary.
// Outside a generated repository there is none, and it acts as the cc command.
func RunDriver(program string, args []string) int {
	stored, err := toolkit.ReadSettings(path.Join(path.Dir(program), toolkit.SettingsName))
	if errors.Is(err, fs.ErrNotExist) {
		return int(cc(&invocation{operands: args}))
	} else if err != nil {
		return int(failure(err))
	}
	return int(runDriver(stored, args, toolkit.ProcessEnv))
}

// cc runs the driver outside Bazel. It configures without probing the compilers, so the compiler is the only program
// that it starts.
func cc(c *invocation) exitStatus {
	h, request, err := c.openHost()
	if err != nil {
		return failure(err)
	}
	cfg := config.Resolve(h, request, config.ForDriver())
	if cfg.Findings.Failed() {
		return printFindings(cfg.Findings.Only(finding.Error))
	}
	args := c.operands
	if c.dryRun || !h.Live() {
		args = append(slices.Clip(args), "--dry-run")
	}
	return runDriver(repository.DriverSettings(cfg, placement.Placement{}), args, func(name envvar.Name) string {
		value := h.Getenv(name)
		if name == envvar.ActionTargets && (strings.TrimSpace(value) == "" || c.targets != "") {
			return strings.Join(gfx.Strings(cfg.Targets), ",")
		}
		return value
	})
}

func runDriver(s *toolkit.Settings, args []string, getenv toolkit.Getenv) exitStatus {
	if err := crosstool.Run(s, args, getenv); err != nil {
		return failure(err)
	}
	return exitOK
}
