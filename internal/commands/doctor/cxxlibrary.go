package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

const libstdcxx = "libstdc++.so.6"

// missingCXXHeaders reports that the newest GCC, whose libstdc++ clang picks, is installed without its C++ headers.
func missingCXXHeaders(e *checker) {
	c := e.Config.Clang
	if c == nil || e.Config.HostCompiler != nil && e.Config.HostCompiler.Sysroot != "" && !c.Probed {
		return
	}
	gcc := c.Probe.GCC
	if len(c.Probe.Includes) == 0 {
		gcc = cmp.Or(gcc, string(compiler.PickedGCC(e.h, c.Prefix())))
	}
	if gcc == "" {
		return
	}
	gcc = e.h.Abs(gcc)
	release := path.Base(gcc)
	headers := path.Join(gcc, "../../../../include/c++", release)
	if len(c.Probe.Includes) == 0 && (compiler.GCC(gcc).Headers(e.h) != nil || len(e.h.List(gcc+"/include", "g++")) > 0) {
		return
	}
	for _, dir := range c.Probe.Includes {
		if path.Base(dir) != "cuda_wrappers" && e.h.IsFile(e.h.Abs(dir+"/cmath")) {
			return
		}
	}
	where := append([]string{"clang picks " + gcc, "no " + headers}, finding.Labelled("there is", e.h.Newest(path.Dir(headers), ""))...)
	what := "clang picks GCC " + release + ", which has no C++ headers, so no HIP source will compile"
	if l := e.Config.CXXLibrary; l.UsesHostGCC {
		what += fmt.Sprintf(" outside these rules, which give it GCC %d's", l.HostGCC.Major())
	}
	e.Findings.Warn(finding.NoCXXHeaders, what,
		install.HowToAddToSystem(e.h, install.CXXHeadersPart, version.Major(release)), where...)
}

// howToUseGCC says how to make a release of GCC the host compiler.
func (e *checker) howToUseGCC(major int) string {
	program := fmt.Sprint("/usr/bin/gcc-", major)
	use := "in .bazelrc: " + config.RepoEnv(envvar.GCCPath, program)
	if e.h.IsFile(program) && compiler.GCCOf(e.h, program).Headers(e.h) != nil {
		return use
	}
	return install.HowToAddToSystem(e.h, install.NumberedGCCPart, major) + "; then, " + use
}

// twoCXXLibraries reports that clang and the host compiler use different C++ libraries.
func twoCXXLibraries(e *checker) {
	c, l := e.Config, e.Config.CXXLibrary
	if c.Clang == nil || c.HostCompiler == nil || e.h.RecordedBefore(firstFormatWithLibraries) {
		return
	}
	isLibcxx := func(dir string) bool { return strings.HasSuffix(dir, "/c++/v1") && e.h.IsDir(e.h.Abs(dir)) }
	if i := slices.IndexFunc(c.Clang.Probe.Includes, isLibcxx); i >= 0 && l.HostGCC != "" && !slices.ContainsFunc(c.HostCompiler.Includes, isLibcxx) &&
		!slices.Contains(c.HIPCCFlags.CompileAppend, "-stdlib=libstdc++") {
		e.Findings.Warn(finding.TwoCXXLibraries, fmt.Sprintf("clang compiles HIP sources with libc++, and the host compiler uses libstdc++ %d", l.HostGCC.Major()),
			"add -stdlib=libstdc++ to "+string(envvar.CompileAppend), "clang takes "+c.Clang.Probe.Includes[i], "the host compiler takes "+string(l.HostGCC))
		return
	}
	if l.WhyNotHostGCC == "" || l.ClangGCC == "" {
		return
	}
	severity := finding.Note // A newer libstdc++ works with code that was compiled against older headers.
	if l.ClangGCC.Major() > l.HostGCC.Major() {
		severity = finding.Warning
	}
	e.Findings.Add(severity, finding.TwoCXXLibraries,
		fmt.Sprintf("clang compiles HIP sources with the libstdc++ of GCC %d, and the host compiler compiles and links with that of GCC %d", l.ClangGCC.Major(),
			l.HostGCC.Major()),
		e.howToUseGCC(l.ClangGCC.Major()), "clang takes "+string(l.ClangGCC), "the host compiler takes "+string(l.HostGCC), l.WhyNotHostGCC)
}

// cxxLibraryTooNew reports a libstdc++ whose containers this clang cannot compile in device code.
func cxxLibraryTooNew(e *checker) {
	c, l := e.Config.Clang, e.Config.CXXLibrary
	if c == nil || e.h.RecordedBefore(firstFormatWithLibraries) {
		return
	}
	const lastGood = 14
	failure := func(gcc compiler.GCC) string {
		return fmt.Sprintf("libstdc++ %d is too new for %s: std::array and the like fail in device code, on __glibcxx_assert_fail", gcc.Major(), c.Title())
	}
	if gcc := l.ForHIP(); c.MissingWrapper(e.h, gcc) != "" {
		e.Findings.Warn(finding.CXXLibraryTooNew, failure(gcc), "use ROCm 7 or clang 21; or use GCC 14: "+e.howToUseGCC(lastGood),
			"clang takes "+string(gcc), "no "+c.MissingWrapper(e.h, gcc))
	} else if c.MissingWrapper(e.h, l.ClangGCC) != "" {
		e.Findings.Note(finding.CXXLibraryTooNew, fmt.Sprintf("%s; these rules give it libstdc++ %d, but other builds may not", failure(l.ClangGCC), gcc.Major()),
			"for other builds, pass "+words.Join(e.Config.CXXLibraryFlags(path.Clean)), "clang picks "+string(l.ClangGCC), "no "+c.MissingWrapper(e.h, l.ClangGCC))
	}
}

// cxxLibraryTooOld reports that the host compiler's libstdc++ lacks symbol versions that HIP's library requires. The
// loader may find a newer one through an rpath, but the linker uses the host compiler's.
func cxxLibraryTooOld(e *checker) {
	c, hip := e.Config, e.Config.Component(install.HIP).Library
	if c.HostCompiler == nil || hip.Soname == "" {
		return
	}
	gcc := cmp.Or(c.HostCompiler.OwnGCC(e.h), compiler.GCCOf(e.h, c.HostCompiler.Path))
	linked, err := e.h.Library(cmp.Or(gcc.Library(e.h), "/"))
	image := e.loader.Load(e.bySoname(hip).Path, e.installDirs()...)
	loaded := image.Object(libstdcxx)
	if err != nil || loaded == nil || e.h.Same(loaded.Path, gcc.Library(e.h)) { // unloadableLibraries covers that case.
		return
	}
	var where []string
	for _, o := range image.Objects {
		if lacking := loader.Lacking(o.Library, libstdcxx, linked); lacking != nil {
			where = append(where, describeFailure(loader.Failure{By: o, Found: &loader.Object{Path: gcc.Library(e.h)}, Versions: lacking}))
		}
	}
	if where != nil {
		e.Findings.Warn(finding.CXXLibraryTooOld, fmt.Sprintf("HIP was built with a newer libstdc++ than that of the host compiler, GCC %d, so programs may not link", gcc.Major()),
			"set "+string(envvar.GCCPath)+" to a newer gcc; or link the install's libstdc++ first, in .bazelrc: build --linkopt="+words.Quote(loaded.Path), truncate(where)...)
	}
}
