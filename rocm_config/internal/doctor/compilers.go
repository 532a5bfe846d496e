package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/compiler"
	"rules_rocm/rocm_config/internal/config"
	"rules_rocm/rocm_config/internal/finding"
	"rules_rocm/rocm_config/internal/gfx"
	"rules_rocm/rocm_config/internal/host"
	"rules_rocm/rocm_config/internal/install"
	"rules_rocm/rocm_config/internal/origin"
	"rules_rocm/rocm_config/internal/version"
)

func describeClang(c install.Clang) string {
	return (&config.Clang{Clang: c}).Title() + " at " + c.Path
}

// sameLLVM reports whether two programs are in one real directory, as clang, clang++ and amdclang are.
func (e *exam) sameLLVM(a, b string) bool { return path.Dir(e.h.Real(a)) == path.Dir(e.h.Real(b)) }

// clangInVariable finds a variable that replaces the install's own compiler.
func clangInVariable(e *exam) {
	used := e.Config.Clang
	if used == nil {
		return
	}
	variable, named := used.From.(origin.Variable)
	if !named {
		return
	}
	own := e.Config.Install.Clangs()
	if len(own) == 0 || slices.ContainsFunc(own, func(c install.Clang) bool { return e.sameLLVM(c.Path, used.Path) }) {
		return
	}
	severity := finding.Note
	if used.Major != 0 && own[0].Major != 0 && used.Major != own[0].Major {
		severity = finding.Warning
	}
	e.Findings.Add(severity, finding.ForeignClang, variable.String()+" has device code compiled by a clang that is not the install's", "unset "+variable.String(),
		"used: "+e.Config.DescribeClang(), "the install's: "+describeClang(own[0]))
}

// clangOnPath finds the compiler that other build systems would take in place of the install's.
func clangOnPath(e *exam) {
	used, first := e.Config.Clang, cmp.Or(e.h.Which("clang++"), e.h.Which("clang"))
	if used == nil || first == "" || e.sameLLVM(first, used.Path) || e.isInside(first) || strings.HasSuffix(e.h.Real(first), "ccache") {
		return
	}
	other := install.ClangAt(e.h, first)
	if other.Path = first; other.Major == 0 {
		answer, _ := e.h.Run(host.Command{Args: []string{first, "--version"}}) // without one it is still named
		other.Major = compiler.ParseSearchList(answer.Stdout).Major()
	}
	e.Findings.Note(finding.ForeignClang, "the first clang on PATH is not the one for this ROCm; these rules do not use it for device code, but other builds may",
		"for those, put "+path.Dir(used.Path)+" first on PATH",
		slices.Concat([]string{"on PATH: " + describeClang(other)}, e.shortcomings(other.Major), []string{"used: " + e.Config.DescribeClang()})...)
}

// shortcomings says what would go wrong with an upstream clang of that release.
func (e *exam) shortcomings(major int) []string {
	var lines, unknown []string
	if major == 0 {
		return nil
	}
	if b := e.Config.Bitcode; b != nil && b.LLVM() > major {
		lines = append(lines, fmt.Sprintf("it cannot read the install's bitcode, which is from LLVM %d", b.LLVM()))
	}
	for _, t := range e.Config.Targets {
		if !gfx.Describe(t.Processor).InLLVM(major) {
			unknown = appendNew(unknown, t.Processor)
		}
	}
	if unknown != nil {
		lines = append(lines, "it does not know "+strings.Join(unknown, ", "))
	}
	return lines
}

// cxxHeaders finds that the GCC whose C++ library clang takes, the newest, was installed without it.
func cxxHeaders(e *exam) {
	c := e.Config.Clang
	if c == nil || e.Config.Host != nil && e.Config.Host.Sysroot != "" && !c.Asked {
		return
	}
	gcc := c.Answer.GCC
	if len(c.Answer.Includes) == 0 {
		gcc = cmp.Or(gcc, e.newestGCC())
	}
	if gcc == "" {
		return
	}
	gcc = e.h.Abs(gcc)
	release := path.Base(gcc)
	headers := path.Join(gcc, "../../../../include/c++", release)
	if len(c.Answer.Includes) == 0 && (e.h.IsDir(headers) || len(e.h.List(gcc+"/include", "g++")) > 0) {
		return
	}
	for _, dir := range c.Answer.Includes {
		if path.Base(dir) != "cuda_wrappers" && e.h.IsFile(e.h.Abs(dir+"/cmath")) {
			return
		}
	}
	where := append([]string{"clang picks " + gcc, "no " + headers}, finding.Labelled("there is", e.h.Newest(path.Dir(headers), ""))...)
	e.Findings.Warn(finding.NoCXXHeaders, "clang picks GCC "+release+", which has no C++ headers, so no HIP source will compile",
		install.HowToAddToSystem(e.h, install.CXXHeadersPart, version.Major(release)), where...)
}

// newestGCC does clang's search, for one that could not be asked. A directory without crtbegin.o
// is what a removed GCC leaves behind.
func (e *exam) newestGCC() string {
	for _, triple := range e.h.List("/usr/lib/gcc", strings.Split(install.Triplets()[0], "-")[0]) {
		if dirs := e.h.Newest("/usr/lib/gcc/"+triple, ""); len(dirs) > 0 && strings.Contains(triple, "linux") {
			return dirs[max(slices.IndexFunc(dirs, func(dir string) bool { return e.h.IsFile(dir + "/crtbegin.o") }), 0)]
		}
	}
	return ""
}
