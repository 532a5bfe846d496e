package doctor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

func runtimeSwitches(e *checker) { e.checkSwitches(envvar.XNACK, envvar.DXGDetection) }

func buildSwitches(e *checker) { e.checkSwitches("TF_NEED_ROCM", envvar.UseClang, envvar.Verbose) }

// checkSwitches reports values such as "true" in variables that only 1 turns on.
func (e *checker) checkSwitches(names ...envvar.Name) {
	for _, name := range names {
		if value := e.h.Getenv(name); value != "" && value != "0" && value != "1" {
			e.Findings.Warn(finding.BadVariable, fmt.Sprintf("%s is %.40q, and only 1 turns it on", name, value), "set it to 1 or 0, or unset it")
		}
	}
}

// directoryVariables name a directory for these rules, hipcc, CMake or a library. A wrong one breaks those tools even
// if a Bazel build does not read it.
var directoryVariables = []envvar.Name{
	envvar.ROCmPath, envvar.HIPPath, envvar.HIPClangPath, envvar.LLVMPath, envvar.HIPDeviceLibPath, envvar.DeviceLibPath, envvar.MultiplePaths,
	envvar.ROCmHome, envvar.HSAPath, envvar.HIPLibPath, envvar.HIPRocclrHome, envvar.TensilePath, envvar.LtTensilePath, envvar.MIOpenDatabase,
}

// fileVariables name a file. A name without a slash is looked for on PATH, and is not checked.
var fileVariables = []envvar.Name{"ROCM_CONFIG_BIN", envvar.HostCompiler, envvar.GCCPath, envvar.ClangPath, envvar.HIPCXX, envvar.TargetList}

// isReported reports whether a warning or an error is about a variable already.
func (e *checker) isReported(name envvar.Name) bool {
	return slices.ContainsFunc(e.Findings, func(f finding.Finding) bool { return f.Severity != finding.Note && f.Mentions(string(name)) })
}

// pathVariables reports variables that name a missing file or directory, unless configuring has reported them.
func pathVariables(e *checker) {
	wrong := func(name envvar.Name, problem string) {
		// For the other variables, a snapshot of format 1 has the value but not the path that it names.
		recorded := slices.Contains([]envvar.Name{envvar.HIPPath, envvar.TensilePath, envvar.MIOpenCache, "ROCM_CONFIG_BIN", envvar.HostCompiler}, name)
		fix := "correct it, or unset it"
		if in := e.Config.Install; in != nil && name == envvar.HIPPath {
			fix = "unset it, or set it to " + e.Config.HIPPrefix() + ": hipcc and CMake fail on it"
		}
		if !e.isReported(name) && (recorded || !e.h.RecordedBefore(firstFormatWithLibraries)) {
			e.Findings.Warn(finding.BadVariable, fmt.Sprintf("%s names %s, which %s", name, e.h.Getenv(name), problem), fix)
		}
	}
	for _, name := range directoryVariables {
		if dir := e.h.Getenv(name); dir != "" && !e.h.IsDir(e.h.Abs(dir)) && !slices.ContainsFunc(e.h.Dirs(name), e.h.IsDir) {
			wrong(name, "is not a directory")
		}
	}
	// An upgrade to ROCm 6 leaves the old hip directory behind, and empty.
	if dir := e.h.Getenv(envvar.HIPPath); dir != "" && !e.h.RecordedBefore(firstFormatWithLibraries) &&
		!slices.ContainsFunc([]string{"include", "bin", "lib"}, func(part string) bool { return e.h.Exists(e.h.Abs(dir + "/" + part)) }) {
		wrong(envvar.HIPPath, "has no HIP")
	}
	if dir := e.h.Getenv(envvar.MIOpenCache); dir != "" && e.h.IsFile(e.h.Abs(dir)) { // MIOpen creates the directory if it is missing.
		wrong(envvar.MIOpenCache, "is not a directory")
	}
	for _, name := range fileVariables {
		if program := e.h.Getenv(name); path.IsAbs(program) && !e.h.IsFile(program) {
			wrong(name, "is not a file")
		}
	}
	for _, name := range []envvar.Name{envvar.Path, envvar.LibraryPath, "CPATH", "CPLUS_INCLUDE_PATH"} {
		gone := slices.DeleteFunc(e.h.Dirs(name), func(dir string) bool {
			return !strings.HasPrefix(dir, install.DefaultRoot+"-") || e.h.Exists("/opt/"+strings.Split(dir, "/")[2])
		})
		if len(gone) > 0 && (name == envvar.Path || name == envvar.LibraryPath || !e.h.RecordedBefore(firstFormatWithLibraries)) {
			e.Findings.Note(finding.BadVariable, string(name)+" names a ROCm that is not installed", "remove it where your shell sets "+string(name), gone...)
		}
	}
}

// fileLists reports missing files in LD_PRELOAD and in the variables that list kernel packs.
func fileLists(e *checker) {
	check := func(name envvar.Name, files []string) {
		for _, p := range files {
			if path.IsAbs(p) && !strings.Contains(p, "$") && !e.h.IsFile(p) { // The loader expands $LIB and $ORIGIN.
				e.Findings.Warn(finding.BadVariable, fmt.Sprintf("%s names %s, which is not a file", name, p), "correct it, or unset it")
				return
			}
		}
	}
	check(envvar.KernelPackPath, e.h.Dirs(envvar.KernelPackPath))
	check(envvar.KernelPackPrefix, e.h.Dirs(envvar.KernelPackPrefix))
	check(envvar.Preload, e.loader.Preloads())
}

// actionTargets checks the variable from which the driver takes targets when its command line has none. It accepts only
// target IDs.
func actionTargets(e *checker) {
	for _, entry := range gfx.Split(e.h.Getenv(envvar.ActionTargets)) {
		if _, err := gfx.Parse(entry); err != nil {
			e.Findings.Warn(finding.BadVariable, "in "+string(envvar.ActionTargets)+", "+err.Error(),
				"list only target IDs there, such as gfx90a; other forms belong in "+string(envvar.Targets))
			return
		}
	}
}

// conflictingVariables reports two variables for the same thing that disagree. Other tools may read the one that these
// rules ignore.
func conflictingVariables(e *checker) {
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
		bothMustGo := slices.ContainsFunc(e.Findings, func(f finding.Finding) bool {
			return strings.Contains(f.Fix, string(pair.winner)+" and "+string(pair.loser))
		})
		if a, b := e.h.Getenv(pair.winner), e.h.Getenv(pair.loser); a != "" && b != "" && !pair.agree(a, b) && !bothMustGo {
			e.Findings.Note(finding.VariableIgnored, fmt.Sprintf("%s is ignored: %s is set too, and disagrees", pair.loser, pair.winner),
				"unset one of them", string(pair.winner)+"="+a, string(pair.loser)+"="+b)
		}
	}
}

// quotedVariables reports values in quotes that no other finding covers.
func quotedVariables(e *checker) {
	for _, name := range e.h.AskedVariables() {
		isOurs := !slices.Contains([]envvar.Name{envvar.DistroOS, envvar.DistroRelease, envvar.Home, envvar.CUDAVisible}, name)
		if _, quoted := config.Quoted(e.h.Getenv(name)); quoted && isOurs && !config.TakesFlags(name) && !e.isReported(name) {
			e.Findings.Warn(finding.BadVariable, fmt.Sprintf("%s is %.200s, with the quotes", name, e.h.Getenv(name)), "correct it, or unset it")
		}
	}
}
