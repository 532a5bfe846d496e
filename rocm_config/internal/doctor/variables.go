package doctor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/envvar"
	"rules_rocm/rocm_config/internal/finding"
	"rules_rocm/rocm_config/internal/gfx"
	"rules_rocm/rocm_config/internal/install"
)

func runtimeSwitches(e *exam) { e.checkSwitches(envvar.XNACK, envvar.DXGDetection) }

func buildSwitches(e *exam) { e.checkSwitches("TF_NEED_ROCM", envvar.UseClang, envvar.Verbose) }

// checkSwitches finds values such as "true" in variables that only 1 turns on.
func (e *exam) checkSwitches(names ...envvar.Name) {
	for _, name := range names {
		if value := e.h.Getenv(name); value != "" && value != "0" && value != "1" {
			e.Findings.Warn(finding.BadVariable, fmt.Sprintf("%s is %.40q, and only 1 turns it on", name, value), "set it to 1 or 0, or unset it")
		}
	}
}

// pathVariables finds those that lead nowhere, among the ones that configuring does not follow.
func pathVariables(e *exam) {
	wrong := func(name envvar.Name, problem string) {
		e.Findings.Warn(finding.BadVariable, fmt.Sprintf("%s names %s, which %s", name, e.h.Getenv(name), problem), "correct it, or unset it")
	}
	if dir := e.h.Getenv(envvar.TensilePath); dir != "" && !e.h.IsDir(e.h.Abs(dir)) {
		wrong(envvar.TensilePath, "is not a directory")
	}
	if dir := e.h.Getenv(envvar.MIOpenCache); dir != "" && e.h.IsFile(e.h.Abs(dir)) { // MIOpen makes one that is absent
		wrong(envvar.MIOpenCache, "is not a directory")
	}
	for _, name := range []envvar.Name{"ROCM_CONFIG_BIN", envvar.HostCompiler} {
		if program := e.h.Getenv(name); path.IsAbs(program) && !e.h.IsFile(program) {
			wrong(name, "is not a file")
		}
	}
	for _, name := range []envvar.Name{envvar.Path, envvar.LibraryPath} {
		gone := slices.DeleteFunc(e.h.Dirs(name), func(dir string) bool {
			return !strings.HasPrefix(dir, install.DefaultRoot+"-") || e.h.Exists("/opt/"+strings.Split(dir, "/")[2])
		})
		if len(gone) > 0 {
			e.Findings.Note(finding.BadVariable, string(name)+" names a ROCm that is not installed", "remove it where your shell sets "+string(name), gone...)
		}
	}
}

// actionTargets checks the list that the driver falls back on, which takes target IDs only.
func actionTargets(e *exam) {
	for _, entry := range gfx.Split(e.h.Getenv(envvar.ActionTargets)) {
		if _, err := gfx.Parse(entry); err != nil {
			e.Findings.Warn(finding.BadVariable, "in "+string(envvar.ActionTargets)+", "+err.Error(),
				"list only target IDs there, such as gfx90a; other forms belong in "+string(envvar.Targets))
			return
		}
	}
}

// outrankedVariables finds two variables for one thing that disagree. Other tools read the loser.
func outrankedVariables(e *exam) {
	sameDir := func(suffix string) func(a, b string) bool {
		return func(a, b string) bool { return e.h.Same(e.h.Abs(a), e.h.Abs(b+suffix)) }
	}
	sameList := func(a, b string) bool {
		return slices.Equal(slices.Sorted(slices.Values(gfx.Split(a))), slices.Sorted(slices.Values(gfx.Split(b))))
	}
	for _, pair := range []struct {
		winner, loser envvar.Name
		agree         func(winner, loser string) bool
	}{
		{envvar.HIPClangPath, envvar.LLVMPath, sameDir("/bin")},
		{envvar.HIPDeviceLibPath, envvar.DeviceLibPath, sameDir("")},
		{envvar.Targets, envvar.HCCTargets, sameList},
	} {
		if a, b := e.h.Getenv(pair.winner), e.h.Getenv(pair.loser); a != "" && b != "" && !pair.agree(a, b) {
			e.Findings.Note(finding.VariableIgnored, fmt.Sprintf("%s is ignored: %s is set too, and disagrees", pair.loser, pair.winner),
				"unset one of them", string(pair.winner)+"="+a, string(pair.loser)+"="+b)
		}
	}
}
