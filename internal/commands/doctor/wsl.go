package doctor

import (
	"path"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// The HSA runtime opens dxgLibrary under WSL2, and that opens dxCoreLibrary, which Windows provides in wslLibraries.
const (
	dxgLibrary    = "librocdxg.so"
	dxCoreLibrary = "libdxcore.so"
	wslLibraries  = "/usr/lib/wsl/lib"
)

// wslLibrary reports that the runtime cannot load the library through which it reaches a GPU under WSL2. Before ROCm
// 7.2 a special build of the runtime contained that code.
func wslLibrary(e *checker) {
	if !e.detected.WSL || len(e.GPUs) > 0 || e.Config.Install == nil || e.h.Getenv(envvar.DXGDetection) == "0" || e.h.RecordedBefore(firstFormatWithLibraries) {
		return
	}
	if e.Config.Release.Before(7, 2) && e.lenientInstall().HIPVersion().Before(7, 2) {
		return
	}
	dirs := e.installDirs()
	runtime := e.loader.Load(e.lenientInstall().Library(install.Named("hsa_runtime")).Path, dirs...)
	p := runtime.Find(runtime.Objects[0], dxgLibrary)
	if p == "" {
		p = runtime.Find(runtime.Objects[0], dxgLibrary+".1")
	}
	if p == "" {
		fix := e.Config.HowToAdd(install.DXGPart)
		if other := e.findInAnyROCm(dxgLibrary); other != "" {
			fix = prependToLibraryPath(path.Dir(other))
		}
		e.Findings.Warn(finding.CannotLoad, "under WSL2 the runtime reaches a GPU through "+dxgLibrary+", and the loader does not find it", fix,
			truncate(finding.Labelled("not in", dirs))...)
		return
	}
	dxg := e.loader.Load(p, dirs...)
	e.reportFailures([]*loader.Image{dxg}, "be loaded", e.isRealFailure)
	if dxg.Object(cLibrary) != nil && dxg.Find(dxg.Objects[0], dxCoreLibrary) == "" {
		fix := "in a container, mount " + wslLibraries + "; then " + prependToLibraryPath(wslLibraries)
		e.Findings.Warn(finding.CannotLoad, p+" opens "+dxCoreLibrary+", and the loader does not find it", fix)
	}
}

// wslDetection reports that HSA_ENABLE_DXG_DETECTION is off for the user's programs. Detection sets it only for
// rocminfo.
func wslDetection(e *checker) {
	const fix = "export " + string(envvar.DXGDetection) + "=1"
	switch value := e.h.Getenv(envvar.DXGDetection); {
	case !e.detected.WSL:
	case value == "0" && len(e.GPUs) == 0:
		e.Findings.Warn(finding.WSLDetection, string(envvar.DXGDetection)+" is 0, so the runtime does not look for WSL2's GPUs", fix)
	case value == "" && len(e.GPUs) > 0 && !e.Config.Release.Before(7, 2):
		e.Findings.Note(finding.WSLDetection, "under WSL2 the GPU was listed with "+string(envvar.DXGDetection)+"=1, which is not set for your programs",
			"if they find no GPU, "+fix)
	}
}
