package cli

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/crosstool"
	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/output/repository"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// RunDriver is main when the binary is called by the driver's name. It reads the settings file beside the binary.
// Outside a generated repository there is none, and it acts as the cc command.
func RunDriver(program string, args []string) int {
	stored, err := toolkit.ReadSettings(path.Join(path.Dir(program), toolkit.SettingsName))
	if errors.Is(err, fs.ErrNotExist) {
		return int(new(cc).run(new(machine), args))
	} else if err != nil {
		return int(failure(err))
	}
	return int(runDriver(stored, args, toolkit.ProcessEnv))
}

// cc runs the driver outside Bazel. It configures without probing the compilers, so the compiler is the only program
// that it starts.
type cc struct{ dryRun bool }

func (c *cc) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the command, and run nothing")
}

func (c *cc) run(m *machine, args []string) exitStatus {
	h, request, err := m.open(requestOptions{})
	if err != nil {
		return failure(err)
	}
	cfg := config.Resolve(h, request, config.ForDriver())
	if cfg.Findings.Failed() {
		return printFindings(cfg.Findings.Only(finding.Error))
	}
	if c.dryRun || !h.Live() {
		args = append(slices.Clip(args), "--dry-run")
	}
	return runDriver(repository.DriverSettings(cfg, placement.Placement{}), args, func(name envvar.Name) string {
		value := h.Getenv(name)
		if name == envvar.ActionTargets && (strings.TrimSpace(value) == "" || m.targets != "") {
			return strings.Join(gfx.Strings(cfg.Targets), ",")
		}
		return value
	})
}

func runDriver(s *toolkit.Settings, args []string, getenv toolkit.Getenv) exitStatus {
	if err := crosstool.Run(s, args, getenv); errors.Is(err, process.ErrReported) {
		return exitFailure
	} else if err != nil {
		return failure(err)
	}
	return exitOK
}
