package config

import (
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// Named is a value that the user gave, and the setting that it came by. An empty value is unset.
type Named struct {
	Value string
	By    origin.Setting
}

// Request is what was asked for by flags or attributes. Each beats its variables.
type Request struct {
	ROCmPath, Targets, Release, Sysfs Named
	// ClangPath is the directory of the clang for device code, and DeviceLibPath that of the bitcode.
	ClangPath, DeviceLibPath Named
	// Toolkit is a directory that holds a pinned toolkit, and replaces the search. It lies in the first
	// of Trees, the directories into which that was unpacked.
	Toolkit string
	Trees   []string
	// Lock is nil unless the toolkit comes from one. Trees is then the core alone; or, for the repository
	// of a Group, that group and all that it needs.
	Lock  *Lock
	Group string
	// OwnInstall is set for a named toolkit whose install is ROCmPath or Toolkit. The variables
	// that name an install or a release describe the default toolkit, and are not read. Those for
	// clang and the bitcode only supply what the install lacks. Cures then name the settings of
	// this request, so each needs its By even where it has no value.
	OwnInstall bool
	Compat     Compat
}

// named returns the flag if it was given, else the first of the variables that is set.
func (r *resolver) named(flag Named, variables ...envvar.Name) Named {
	for _, name := range variables {
		if flag.Value == "" {
			flag = Named{r.h.Getenv(name), origin.Variable(name)}
		}
	}
	return flag
}

// namedRelease returns the release that the user gave for this install.
func (r *resolver) namedRelease() Named {
	if r.request.OwnInstall {
		return r.request.Release
	}
	return r.named(r.request.Release, envvar.Release)
}

// namedClang returns the clang that the user gave for this install.
func (r *resolver) namedClang() Named {
	if flag := r.request.ClangPath; flag.Value != "" || r.request.OwnInstall && len(r.Install.Clangs()) > 0 {
		return flag
	}
	return r.named(Named{}, envvar.HIPClangPath, envvar.LLVMPath)
}

// namedBitcode returns the bitcode that the user gave for this install.
func (r *resolver) namedBitcode() Named {
	if flag := r.request.DeviceLibPath; flag.Value != "" || r.request.OwnInstall && len(r.Install.Bitcodes()) > 0 {
		return flag
	}
	return r.named(Named{}, envvar.HIPDeviceLibPath, envvar.DeviceLibPath)
}

// clangSettings returns the settings that a cure offers for choosing clang, the best first.
func (q Request) clangSettings() []string {
	return q.settingsFor(q.ClangPath, envvar.HIPClangPath, envvar.LLVMPath)
}

// bitcodeSettings returns the settings that a cure offers for choosing the bitcode, the best first.
func (q Request) bitcodeSettings() []string {
	return q.settingsFor(q.DeviceLibPath, envvar.HIPDeviceLibPath, envvar.DeviceLibPath)
}

// settingsFor offers the flag where the variables would lose to it, or would reach other toolkits too.
func (q Request) settingsFor(flag Named, first, second envvar.Name) []string {
	if flag.Value != "" || q.OwnInstall {
		return []string{flag.By.String()}
	}
	return []string{string(first), string(second)}
}

// PairCure returns the cure for a clang and a bitcode that do not fit each other.
func (q Request) PairCure() string {
	verb, settings := "unset", append(q.clangSettings(), q.bitcodeSettings()...)
	if q.OwnInstall {
		verb = "set"
	}
	last := len(settings) - 1
	return "use the clang and the bitcode of one install: " + verb + " or correct " + strings.Join(settings[:last], ", ") + " and " + settings[last]
}

// unsetOr offers to drop a wrong setting before other advice. A toolkit with its own install reads
// a variable only for what the install lacks, so there it would cure nothing to unset one.
func (r *resolver) unsetOr(wrong origin.Setting, advice string) string {
	if _, variable := wrong.(origin.Variable); variable && r.request.OwnInstall {
		return advice
	}
	return "unset " + WithSuccessors(r.h, wrong) + " to use the install's own, or " + advice
}

// successors lists the variables that take over, in order, once the first of a row is unset.
var successors = [...][]envvar.Name{
	{envvar.ROCmPath, envvar.MultiplePaths, envvar.HIPPath},
	{envvar.HIPClangPath, envvar.LLVMPath},
	{envvar.HIPDeviceLibPath, envvar.DeviceLibPath},
	{envvar.HIPVisible, envvar.CUDAVisible},
	{envvar.Targets, envvar.HCCTargets},
}

// WithSuccessors names a setting, and the variables that would take its place if it alone were unset.
func WithSuccessors(h *host.Host, setting origin.Setting) string {
	names := []string{setting.String()}
	variable, _ := setting.(origin.Variable)
	for _, row := range successors {
		if i := slices.Index(row, envvar.Name(variable)); i >= 0 {
			for _, name := range row[i+1:] {
				if h.Getenv(name) != "" {
					names = append(names, string(name))
				}
			}
		}
	}
	return strings.Join(names, " and ")
}

// toUnset is WithSuccessors for a sentence that has named the setting already.
func (r *resolver) toUnset(setting origin.Setting) string {
	if all := WithSuccessors(r.h, setting); all != setting.String() {
		return all
	}
	return "it"
}
