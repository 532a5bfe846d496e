package doctor

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/policy/known"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

// reportKnown adds the findings of the table of combinations that are known to break.
func (e *checker) reportKnown(facts known.Facts) {
	e.Findings = append(e.Findings, known.Findings(facts)...)
}

// hipVersion returns zero if the version is unknown.
func (e *checker) hipVersion() version.Version {
	if e.Config.Install == nil {
		return version.Version{}
	}
	return e.lenientInstall().HIPVersion().Version
}

func knownForGPUs(e *checker) {
	var facts known.Facts
	for _, g := range e.visibleGPUs() {
		if g.HasSaveArea {
			facts.GPUsWithSaveArea, facts.HIP = append(facts.GPUsWithSaveArea, g.Processor), e.hipVersion()
		}
	}
	e.reportKnown(facts)
}

var definesNoinline = regexp.MustCompile(`(?m)^\s*#\s*define\s+__noinline__\b`)

func knownForHeaders(e *checker) {
	const firstAffectedGCC = 16 // No older header is read, so that a snapshot need not hold one.
	gcc, include := cmp.Or(e.Config.CXXLibrary.HostGCC, e.Config.CXXLibrary.ClangGCC), e.Config.Component(install.HIP).IncludeDir
	if gcc.Major() < firstAffectedGCC || include == "" {
		return
	}
	var facts known.Facts
	defines := path.Join(include, "hip/amd_detail/host_defines.h")
	if text, _ := e.h.Text(defines); definesNoinline.MatchString(text) {
		facts.NoinlineMacro = defines
	}
	for _, dir := range gcc.Headers(e.h) {
		if text, _ := e.h.Text(dir + "/format"); strings.Contains(text, "::__noinline__") {
			facts.NoinlineAttribute = dir + "/format"
		}
	}
	e.reportKnown(facts)
}

// knownForCode checks whether the install's HIP can load a file's device code.
func (e *checker) knownForCode(f File) {
	facts := known.Facts{Subject: f.Path, HasCompressedBundle: slices.ContainsFunc(f.Parts, func(p Part) bool { return p.Compressed })}
	for _, fit := range f.Fits {
		facts.HasBundleForOthers = facts.HasBundleForOthers || fit.Visible && fit.leavesOut
		for _, id := range fit.Uses {
			if fit.Visible && (id == gfx.SPIRV || strings.Contains(id, "-generic")) {
				facts.PortableTargets, facts.Processors = appendNew(facts.PortableTargets, id), appendNew(facts.Processors, fit.targetID.Processor)
			}
		}
	}
	if facts.HasCompressedBundle || facts.HasBundleForOthers || facts.PortableTargets != nil {
		facts.HIP = e.hipVersion()
		e.reportKnown(facts)
	}
}

// knownForLoading checks a shared library, which a program such as Python would load with dlopen.
func (e *checker) knownForLoading(image *loader.Image) {
	i := slices.IndexFunc(image.Objects, func(o *loader.Object) bool { return o.ExecutableStack })
	if i < 0 || image.Objects[0].Interpreter != "" || strings.Contains(e.h.Getenv(envvar.GlibcTunables), "glibc.rtld.execstack=2") {
		return
	}
	libc, _ := e.h.Library(cmp.Or(e.loader.BySystem(cLibrary), "/"))
	e.reportKnown(known.Facts{Subject: image.Objects[0].Path, ExecutableStackLibrary: image.Objects[i].Path, GlibcVersions: libc.Defines})
}
