package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

func describeClang(c install.Clang) string {
	return (&config.Clang{Clang: c}).Title() + " at " + c.Path
}

// sameLLVM reports whether two programs are in one real directory, as clang, clang++ and amdclang are.
func (e *checker) sameLLVM(a, b string) bool { return path.Dir(e.h.Real(a)) == path.Dir(e.h.Real(b)) }

// clangInVariable reports a variable that replaces the install's clang by another.
func clangInVariable(e *checker) {
	used := e.Config.Clang
	if used == nil {
		return
	}
	variable, named := used.From.(origin.Variable)
	if !named {
		return
	}
	ofInstall := config.DefaultClang(e.h, e.request, e.Config.Install)
	isOfInstall := func(p string) bool {
		return e.sameLLVM(ofInstall.Path, p) || slices.ContainsFunc(e.Config.Install.Clangs(), func(c install.Clang) bool { return e.sameLLVM(c.Path, p) })
	}
	if ofInstall == nil || isOfInstall(used.Path) {
		return
	}
	severity := finding.Note
	if used.Major != 0 && ofInstall.Major != 0 && used.Major != ofInstall.Major {
		severity = finding.Warning
	}
	unset := config.NamesToUnset(e.h, variable)
	if next, ok := install.ClangIn(e.h, e.h.Abs(e.h.Getenv(envvar.LLVMPath)+"/bin")); e.h.Getenv(envvar.LLVMPath) != "" && ok && e.sameLLVM(ofInstall.Path, next.Path) {
		unset = variable.String()
	}
	e.Findings.Add(severity, finding.ForeignClang, variable.String()+" selects a clang for device code that is not the install's", "unset "+unset,
		"used: "+e.Config.DescribeClang(), "the install's: "+describeClang(ofInstall.Clang))
}

// clangOnPath reports that the first clang on PATH, which other build systems would use, is not the chosen one.
func clangOnPath(e *checker) {
	used, first := e.Config.Clang, cmp.Or(e.h.Which("clang++"), e.h.Which("clang"))
	if used == nil || first == "" || e.sameLLVM(first, used.Path) || e.isInInstall(first) || strings.HasSuffix(e.h.Real(first), "ccache") {
		return
	}
	other := install.ClangAt(e.h, first)
	if other.Path = first; other.Major == 0 {
		answer, _ := e.h.Run(host.Command{Args: []string{first, "--version"}}) // If this fails, the finding omits the version.
		other.Major = compiler.ParseSearchList(answer.Stdout).Major()
	}
	e.Findings.Note(finding.ForeignClang, "the first clang on PATH is not the one for this ROCm; these rules do not use it for device code, but other builds may",
		"for other builds, put "+path.Dir(used.Path)+" first on PATH",
		slices.Concat([]string{"on PATH: " + describeClang(other)}, e.shortcomings(other.Major), []string{"used: " + e.Config.DescribeClang()})...)
}

// shortcomings lists what an upstream clang of that major version could not do with this install and these targets.
func (e *checker) shortcomings(major int) []string {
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
