package config

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
)

// CXXLibrary says whose libstdc++ each compiler takes. A program must have only one: clang compiles
// the host code of HIP sources, and the host compiler compiles the rest and links.
type CXXLibrary struct {
	// OfHost is the host compiler's GCC, and OfClang the one that clang picks by itself. Either is "" if unknown.
	OfHost, OfClang compiler.GCC
	// Shared is set if the two differ, and clang is told to take the host compiler's.
	Shared bool
	// Obstacle says why it cannot be told so, or is "".
	Obstacle string

	headers []string
	// ownSysroot is set if clang's GCC comes with a C library of its own, as conda's does.
	ownSysroot bool
}

// ForHIP returns the GCC whose headers HIP sources get from the driver.
func (l CXXLibrary) ForHIP() compiler.GCC {
	if l.Shared {
		return l.OfHost
	}
	return l.OfClang
}

const (
	// firstGCCInstallDir is the first clang that takes --gcc-install-dir.
	firstGCCInstallDir = 16
	// firstAssertingGCC is the first libstdc++ whose assertions call a host function even in constexpr code.
	firstAssertingGCC = 15
	// assertionWrapper makes that function callable from device code. Upstream clang has it from firstWrappingClang.
	assertionWrapper   = "include/cuda_wrappers/bits/c++config.h"
	firstWrappingClang = 21
)

// MissingWrapper returns the header that clang lacks to compile a GCC's containers in device code, or "".
func (c *Clang) MissingWrapper(h *host.Host, gcc compiler.GCC) string {
	if gcc.Major() < firstAssertingGCC || c.Major >= firstWrappingClang || c.ResourceDir == "" {
		return ""
	}
	if wrapper := path.Join(h.Abs(c.ResourceDir), assertionWrapper); !h.Lenient().IsFile(wrapper) {
		return wrapper
	}
	return ""
}

// chooseCXXLibrary has clang take the host compiler's libstdc++ where it would pick another release.
func (r *resolver) chooseCXXLibrary() {
	h, l := r.h.Lenient(), &r.CXXLibrary
	if r.Clang == nil || r.Host == nil {
		return
	}
	if l.OfClang = r.Clang.Answer.OwnGCC(h); !r.Clang.Asked && r.Host.Sysroot == "" {
		l.OfClang = compiler.PickedGCC(h, r.Clang.Prefix())
	}
	if l.OfHost = r.Host.OwnGCC(h); !r.Host.Asked {
		l.OfHost = compiler.GCCOf(h, r.Host.Path)
	}
	if compiler.ChoosesCXXLibrary(r.Extras.CompileAppend) { // The user's flags override both compilers' defaults.
		*l = CXXLibrary{}
	}
	cpu := func(g compiler.GCC) string { return strings.Split(g.Triple(), "-")[0] }
	unknown := l.OfHost == "" || l.OfClang == "" && !r.Clang.Asked
	if unknown || l.OfHost.Major() == l.OfClang.Major() || l.OfClang != "" && cpu(l.OfHost) != cpu(l.OfClang) {
		return
	}
	switch l.headers = l.OfHost.Headers(h); {
	case l.OfClang == "" && slices.ContainsFunc(r.Clang.Answer.Includes, func(dir string) bool { return strings.Contains(dir, "/c++/") }):
		// Clang has a C++ library that is not GCC's, such as libc++.
	case l.OfClang == "" && len(r.Clang.Answer.Includes) == 0: // A wrapper script printed no include directories.
	case r.Host.Sysroot != "":
		l.Obstacle = "with TF_SYSROOT, clang takes the GCC in the sysroot"
	case l.headers == nil:
		l.Obstacle = "the host compiler's C++ headers are not where GCC installs them"
	case r.Clang.MissingWrapper(h, l.OfHost) != "" && l.OfClang != "" && r.Clang.MissingWrapper(h, l.OfClang) == "":
		l.Obstacle = "this clang cannot compile the containers of the host compiler's libstdc++ in device code"
	default:
		l.Shared = true
		l.ownSysroot = l.OfClang != "" && h.IsDir(path.Join(r.Clang.Prefix(), l.OfClang.Triple(), "sysroot")) && !install.Within(string(l.OfHost), r.Clang.Prefix())
	}
}

// CXXLibraryFlags returns clang's flags for the host compiler's libstdc++, with each path passed through spell.
func (c *Config) CXXLibraryFlags(spell func(string) string) []string {
	l := c.CXXLibrary
	if !l.Shared {
		return nil
	}
	var flags []string
	if l.ownSysroot { // libstdc++ needs the C library that it was configured for.
		flags = []string{"--sysroot=/"}
	}
	if c.Clang.Major >= firstGCCInstallDir {
		return append(flags, "--gcc-install-dir="+spell(string(l.OfHost)))
	}
	for _, dir := range l.headers {
		flags = append(flags, "-stdlib++-isystem", spell(dir))
	}
	return append(flags, "-L"+spell(string(l.OfHost)))
}
