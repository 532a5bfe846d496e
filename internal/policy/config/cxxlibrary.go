package config

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/tables/clangopt"
)

// CXXLibrary records which GCC's libstdc++ each compiler uses. A program must use only one, although clang compiles the
// host code of its HIP sources and the host compiler compiles the rest and links.
type CXXLibrary struct {
	// HostGCC is the GCC installation that the host compiler uses, and ClangGCC the one that clang picks by default.
	// Either is "" if unknown.
	HostGCC, ClangGCC compiler.GCC
	// UsesHostGCC is set if the two differ and clang is given flags that select HostGCC.
	UsesHostGCC bool
	// WhyNotHostGCC says why clang cannot be given those flags, or is "".
	WhyNotHostGCC string

	hostHeaders []string
	// clangHasSysroot is set if ClangGCC comes with a separate C library, as conda's does.
	clangHasSysroot bool
}

// ForHIP returns the GCC whose headers HIP sources are compiled with.
func (l CXXLibrary) ForHIP() compiler.GCC {
	if l.UsesHostGCC {
		return l.HostGCC
	}
	return l.ClangGCC
}

const (
	// firstClangWithGCCInstallDir is the first clang that takes --gcc-install-dir.
	firstClangWithGCCInstallDir = 16
	// firstAssertingGCC is the first libstdc++ whose assertions call a host function even in constexpr code.
	firstAssertingGCC = 15
	// assertionWrapper is the header of clang that makes that function callable from device code. Upstream has it from
	// firstClangWithWrapper on.
	assertionWrapper      = "include/cuda_wrappers/bits/c++config.h"
	firstClangWithWrapper = 21
)

// MissingWrapper returns the path of assertionWrapper if this clang needs it for that GCC's headers and lacks it, and
// "" otherwise.
func (c *Clang) MissingWrapper(h *host.Host, gcc compiler.GCC) string {
	if gcc.Major() < firstAssertingGCC || c.Major >= firstClangWithWrapper || c.ResourceDir == "" {
		return ""
	}
	if wrapper := path.Join(h.Abs(c.ResourceDir), assertionWrapper); !h.Lenient().IsFile(wrapper) {
		return wrapper
	}
	return ""
}

// chooseCXXLibrary makes clang use the host compiler's libstdc++ where clang would pick another major version.
func (r *resolver) chooseCXXLibrary() {
	h, l := r.h.Lenient(), &r.CXXLibrary
	if r.Clang == nil || r.HostCompiler == nil {
		return
	}
	if l.ClangGCC = r.Clang.Probe.OwnGCC(h); !r.Clang.Probed && r.HostCompiler.Sysroot == "" {
		l.ClangGCC = compiler.PickedGCC(h, r.Clang.Prefix())
	}
	if l.HostGCC = r.HostCompiler.OwnGCC(h); !r.HostCompiler.Probed {
		l.HostGCC = compiler.GCCOf(h, r.HostCompiler.Path)
	}
	if clangopt.Parse(r.HIPCCFlags.CompileAppend).ChoosesCXXLibrary() { // The user's flags override both compilers' defaults.
		*l = CXXLibrary{}
	}
	cpu := func(g compiler.GCC) string { return strings.Split(g.Triple(), "-")[0] }
	unknown := l.HostGCC == "" || l.ClangGCC == "" && !r.Clang.Probed
	if unknown || l.HostGCC.Major() == l.ClangGCC.Major() || l.ClangGCC != "" && cpu(l.HostGCC) != cpu(l.ClangGCC) {
		return
	}
	switch l.hostHeaders = l.HostGCC.Headers(h); {
	case l.ClangGCC == "" && slices.ContainsFunc(r.Clang.Probe.Includes, func(dir string) bool { return strings.Contains(dir, "/c++/") }):
		// Clang has a C++ library that is not GCC's, such as libc++.
	case l.ClangGCC == "" && len(r.Clang.Probe.Includes) == 0: // A wrapper script printed no include directories.
	case r.HostCompiler.Sysroot != "":
		l.WhyNotHostGCC = "with TF_SYSROOT, clang takes the GCC in the sysroot"
	case l.hostHeaders == nil:
		l.WhyNotHostGCC = "the host compiler's C++ headers are not where GCC installs them"
	case r.Clang.MissingWrapper(h, l.HostGCC) != "" && l.ClangGCC != "" && r.Clang.MissingWrapper(h, l.ClangGCC) == "":
		l.WhyNotHostGCC = "this clang cannot compile the containers of the host compiler's libstdc++ in device code"
	default:
		l.UsesHostGCC = true
		l.clangHasSysroot = l.ClangGCC != "" && h.IsDir(path.Join(r.Clang.Prefix(), l.ClangGCC.Triple(), "sysroot")) && !install.Within(string(l.HostGCC),
			r.Clang.Prefix())
	}
}

// CXXLibraryFlags returns the flags that make clang use the host compiler's libstdc++. Each path goes through mapPath.
func (c *Config) CXXLibraryFlags(mapPath func(string) string) []string {
	l := c.CXXLibrary
	if !l.UsesHostGCC {
		return nil
	}
	var flags []string
	if l.clangHasSysroot { // libstdc++ needs the C library that it was configured for.
		flags = []string{"--sysroot=/"}
	}
	if c.Clang.Major >= firstClangWithGCCInstallDir {
		return append(flags, "--gcc-install-dir="+mapPath(string(l.HostGCC)))
	}
	for _, dir := range l.hostHeaders {
		flags = append(flags, "-stdlib++-isystem", mapPath(dir))
	}
	return append(flags, "-L"+mapPath(string(l.HostGCC)))
}
