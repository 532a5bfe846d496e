package config

import (
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/tables/envvar"
)

// UserValue is a value that the user gave, with the flag, attribute, variable or file that gave it. An empty Value
// means unset.
type UserValue struct {
	Value string
	By    origin.Setting
}

// Request holds what the user gave as flags or attributes. Each field overrides the corresponding variables.
type Request struct {
	ROCmPath, Targets, Release, Sysfs UserValue
	// ClangPath is the directory of the clang for device code, and DeviceLibPath that of the bitcode.
	ClangPath, DeviceLibPath UserValue
	// Toolkit is the directory of a downloaded toolkit. It lies in Trees[0], and turns the search for an install off.
	Toolkit string
	// Trees are the directories into which Bazel unpacked the downloaded toolkit.
	Trees []string
	// Lock is nil unless the toolkit comes from a lock file. Trees then holds only the core group; or, if Group is set,
	// that group and the groups that it needs.
	Lock  *Lock
	Group string
	// IgnoreInstallVariables is set for a toolkit whose attributes name its install, as ROCmPath or Toolkit. The
	// variables that name an install or a release then describe the default toolkit, and are not read. The variables
	// for clang and the bitcode only supply what the install lacks. Fixes then name the attributes, so each UserValue
	// needs its By even if it is empty.
	IgnoreInstallVariables bool
	Compat                 Compat
}

// flagOrVariable returns the flag if it was given, or else the first of the variables that is set.
func (r *resolver) flagOrVariable(flag UserValue, variables ...envvar.Name) UserValue {
	for _, name := range variables {
		if flag.Value == "" {
			flag = UserValue{r.h.Getenv(name), origin.Variable(name)}
		}
	}
	return flag
}

// namedRelease returns the release that the user gave for this install.
func (r *resolver) namedRelease() UserValue {
	if r.request.IgnoreInstallVariables {
		return r.request.Release
	}
	return r.flagOrVariable(r.request.Release, envvar.Release)
}

// namedClang returns the clang that the user gave for this install.
func (r *resolver) namedClang() UserValue {
	if flag := r.request.ClangPath; flag.Value != "" || r.request.IgnoreInstallVariables && len(r.Install.Clangs()) > 0 {
		return flag
	}
	return r.flagOrVariable(UserValue{}, envvar.HIPClangPath, envvar.LLVMPath)
}

// namedBitcode returns the bitcode that the user gave for this install.
func (r *resolver) namedBitcode() UserValue {
	if flag := r.request.DeviceLibPath; flag.Value != "" || r.request.IgnoreInstallVariables && len(r.Install.Bitcodes()) > 0 {
		return flag
	}
	return r.flagOrVariable(UserValue{}, envvar.HIPDeviceLibPath, envvar.DeviceLibPath)
}

// clangSettings returns the attribute or the variables that a fix suggests for choosing clang, the preferred one first.
func (q Request) clangSettings() []string {
	return q.settingsFor(q.ClangPath, envvar.HIPClangPath, envvar.LLVMPath)
}

// bitcodeSettings is clangSettings for the device libraries.
func (q Request) bitcodeSettings() []string {
	return q.settingsFor(q.DeviceLibPath, envvar.HIPDeviceLibPath, envvar.DeviceLibPath)
}

// settingsFor returns the flag if it overrides the variables or if they would affect other toolkits too, and the
// variables otherwise.
func (q Request) settingsFor(flag UserValue, first, second envvar.Name) []string {
	if flag.Value != "" || q.IgnoreInstallVariables {
		return []string{flag.By.String()}
	}
	return []string{string(first), string(second)}
}

// BitcodeMismatchFix returns the fix for a clang that cannot use the device libraries.
func (q Request) BitcodeMismatchFix() string {
	verb, settings := "unset", append(q.clangSettings(), q.bitcodeSettings()...)
	if q.IgnoreInstallVariables {
		verb = "set"
	}
	last := len(settings) - 1
	return "use the clang and the bitcode of one install: " + verb + " or correct " + strings.Join(settings[:last], ", ") + " and " + settings[last]
}

// unsetOr puts the advice to unset a wrong setting before other advice. With IgnoreInstallVariables a variable is read
// only for what the install lacks, so unsetting it would not help.
func (r *resolver) unsetOr(wrong origin.Setting, advice string) string {
	if _, variable := wrong.(origin.Variable); variable && r.request.IgnoreInstallVariables {
		return advice
	}
	return "unset " + NamesToUnset(r.h, wrong) + " to use the one in the install, or " + advice
}

// fallbackVariables has a row for each thing that several variables can set. A variable is read only if those before it
// are unset.
var fallbackVariables = [][]envvar.Name{
	{envvar.ROCmPath, envvar.MultiplePaths, envvar.HIPPath},
	{envvar.HIPClangPath, envvar.LLVMPath},
	{envvar.HIPDeviceLibPath, envvar.DeviceLibPath},
	{envvar.HIPVisible, envvar.CUDAVisible},
	{envvar.Targets, envvar.HCCTargets},
}

// NamesToUnset names a setting and those of its fallback variables that are set, since unsetting only the first would
// not be enough.
func NamesToUnset(h *host.Host, setting origin.Setting) string {
	names := []string{setting.String()}
	variable, _ := setting.(origin.Variable)
	for _, row := range fallbackVariables {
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

// toUnset is NamesToUnset for a sentence that has just named the setting, and so can say "it".
func (r *resolver) toUnset(setting origin.Setting) string {
	if all := NamesToUnset(r.h, setting); all != setting.String() {
		return all
	}
	return "it"
}
