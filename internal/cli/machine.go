package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/policy/config"
)

// machine holds the flags that every command takes. They choose a machine and an install on it.
type machine struct{ root, rocmPath, targets, release, sysfs string }

func (m *machine) declare(flags *pflag.FlagSet) {
	flags.StringVar(&m.rocmPath, "rocm-path", "", "the ROCm install in `DIR`; overrides ROCM_PATH")
	flags.StringVar(&m.targets, "targets", "", "the GPU targets, as a `LIST` such as gfx90a,gfx1100; overrides TF_ROCM_AMDGPU_TARGETS")
	flags.StringVar(&m.release, "rocm-version", "", "the ROCm `RELEASE`, for an install that records none; overrides ROCM_CONFIG_VERSION")
	flags.StringVar(&m.sysfs, "sysfs", "", "read `DIR` in place of /sys; overrides ROCM_CONFIG_SYSFS")
	flags.StringVar(&m.root, "root", "", "read the directory or the snapshot at `PATH` in place of this machine")
}

// recordedFlags returns, by name, the flags that a snapshot records.
func (m *machine) recordedFlags() map[string]*string {
	return map[string]*string{"rocm-path": &m.rocmPath, "targets": &m.targets, "rocm-version": &m.release, "sysfs": &m.sysfs}
}

// requestOptions are the flags of a request that only some commands take.
type requestOptions struct {
	compat, xla, clangPath, deviceLibPath string
	behaviours                            []string
	// namesAttributes makes messages name the rule's attributes in place of the flags.
	namesAttributes bool
}

func (o *requestOptions) declareXLA(flags *pflag.FlagSet) {
	flags.StringVar(&o.xla, "xla", "", "behave as the ROCm rules do in the checkout of XLA in `DIR`")
}

// open opens the machine that --root names, and builds the request. A snapshot supplies the flags that were not given.
func (m *machine) open(o requestOptions) (*host.Host, config.Request, error) {
	h, err := host.Open(m.root)
	if err != nil {
		return nil, config.Request{}, fmt.Errorf(`--root %s: %w; name a directory to use in place of /, or a file from "rocm_config snapshot"`, m.root, err)
	}
	for name, value := range m.recordedFlags() {
		*value = cmp.Or(*value, h.RecordedFlag(name))
	}
	given := func(flag, value string) config.UserValue {
		if o.namesAttributes {
			return config.UserValue{Value: value, By: origin.Attribute(strings.ReplaceAll(flag, "-", "_"))}
		}
		return config.UserValue{Value: value, By: origin.Flag(flag)}
	}
	request := config.Request{
		ROCmPath: given("rocm-path", m.rocmPath), Targets: given("targets", m.targets), Release: given("rocm-version", m.release),
		Sysfs: given("sysfs", m.sysfs), ClangPath: given("clang-path", o.clangPath), DeviceLibPath: given("device-lib-path", o.deviceLibPath),
	}
	request.Compat, err = o.chooseCompat(h)
	return h, request, err
}

// chooseCompat applies the --compat preset, then what the checkout in --xla shows, then each --behaviour.
func (o *requestOptions) chooseCompat(h *host.Host) (config.Compat, error) {
	compat, err := config.CompatNamed(o.compat)
	problems := []error{err}
	if o.xla != "" && !h.IsDir(h.Abs(o.xla)) {
		problems = append(problems, fmt.Errorf("--xla names %s, which is not a directory: give the root of a checkout of XLA", o.xla))
	} else if o.xla != "" {
		problems = append(problems, compat.ApplyTree(config.TreeAt(h, o.xla)))
	}
	for _, pair := range o.behaviours {
		name, value, _ := strings.Cut(pair, "=")
		problems = append(problems, compat.Set(xlatree.Behaviour(name), value))
	}
	return compat, errors.Join(problems...)
}

// resolve resolves what need selects, and passes the result to use.
func (m *machine) resolve(o requestOptions, need config.Need, use func(*config.Config) exitStatus) exitStatus {
	h, request, err := m.open(o)
	if err != nil {
		return failure(err)
	}
	cfg := config.Resolve(h, request, need)
	if need == config.Everything() {
		cfg.AdviseXLA(h)
	}
	return use(cfg)
}
