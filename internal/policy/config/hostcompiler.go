package config

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// HostCompiler is the compiler that //crosstool uses for C, C++ and linking.
type HostCompiler struct {
	compiler.Identity
	Path     string
	From     origin.Origin
	Probed   bool
	Sysroot  string
	Binutils string
	// Linker is the value of -fuse-ld, or "" for the compiler's default.
	Linker string
}

// Title is the compiler's kind and version.
func (c *HostCompiler) Title() string {
	if c.IsClang {
		return strings.TrimSpace("clang " + c.Version)
	}
	return strings.TrimSpace("gcc " + c.Version)
}

func (c *HostCompiler) sysrootFlags() []string {
	if c.Sysroot == "" {
		return nil
	}
	return []string{"--sysroot=" + c.Sysroot}
}

func (r *resolver) chooseHostCompiler() {
	c := &HostCompiler{From: origin.GCCOnPath, Binutils: "/usr/bin"}
	variable, wantClang := envvar.GCCPath, r.h.Getenv(envvar.UseClang) == "1"
	if wantClang {
		variable, c.From = envvar.ClangPath, origin.ClangOnRequest
	} else if r.Compat.HostClang {
		variable, c.From, wantClang = envvar.ClangPath, origin.ClangForCompat(r.Compat.SourceOf(xlatree.HostCompiler)), true
	}
	if name := r.h.Getenv(variable); name != "" {
		c.From = origin.Variable(variable)
		if c.Path = r.h.Abs(name); !strings.Contains(name, "/") {
			c.Path = r.h.Which(name)
		}
		if c.Path == "" || !r.h.IsFile(c.Path) {
			r.Findings.Error(finding.NoHostCompiler, string(variable)+" names "+name+", which was not found", "correct "+string(variable)+", or unset it")
			return
		}
	} else if !wantClang {
		if c.Path = r.h.Which("gcc"); c.Path == "" && r.h.Lenient().IsFile("/usr/bin/gcc") {
			c.Path, c.From = "/usr/bin/gcc", origin.SystemGCC
		} else if c.Path == "" {
			c.From = origin.ClangWithoutGCC
		}
	}
	if c.Path == "" && r.Clang != nil {
		if c.Path = path.Join(path.Dir(r.Clang.Path), "clang"); !r.h.IsFile(c.Path) { // clang++ would compile C as C++.
			c.Path = r.Clang.Path
		}
	}
	if c.Path != "" {
		c.Path = r.resolveCompilerLink(c.Path)
		c.Sysroot = r.dirFromVariable(envvar.Sysroot)
		c.Binutils = cmp.Or(r.dirFromVariable(envvar.BinutilsPrefix), c.Binutils)
		r.HostCompiler = c
	}
}

// resolveCompilerLink resolves a symbolic link to a compiler in another directory. With -no-canonical-prefixes, gcc and
// clang look for their helper programs and headers relative to argv[0]. A link to a wrapper such as ccache or Spack's
// cc is kept, since the wrapper reads argv[0].
func (r *resolver) resolveCompilerLink(p string) string {
	resolved := r.h.Real(p)
	bin := path.Dir(resolved)
	if r.h.Same(bin, path.Dir(p)) {
		return p
	}
	h, prefix := r.h.Lenient(), path.Dir(r.h.Real(path.Dir(p)))
	hasGCCDir := func(lib string) bool { return h.IsDir(path.Join(path.Dir(bin), lib, "gcc")) }
	if _, isGCC := compiler.GCCName(path.Base(resolved)); isGCC && slices.ContainsFunc([]string{"lib", "lib64", "libexec"}, hasGCCDir) {
		return resolved
	}
	if clang := bin + "/clang"; strings.HasPrefix(path.Base(resolved), "clang") && prefix != "/usr" && !h.IsDir(prefix+"/lib/clang") {
		if r.h.Same(clang, resolved) {
			return clang
		}
		return resolved
	}
	return p
}

// dirFromVariable returns the directory that a variable names, and reports an error if it does not exist.
func (r *resolver) dirFromVariable(name envvar.Name) string {
	if r.h.Getenv(name) == "" {
		return ""
	}
	dir := r.h.Abs(r.h.Getenv(name))
	if !r.h.IsDir(dir) {
		r.Findings.Error(finding.BadVariable, string(name)+" names "+dir+", which is not a directory", "correct it, or unset it")
	}
	return dir
}

// checkHostCompiler chooses the linker, and reports err, which is the result of probing the host compiler.
func (r *resolver) checkHostCompiler(err error) {
	c := r.HostCompiler
	c.Probed = err == nil
	if c.Version == "" {
		c.IsClang = strings.Contains(path.Base(c.Path), "clang")
	}
	// Prefer lld or gold to the slower default linker, if the compiler will find it.
	if c.IsClang && r.h.Lenient().IsFile(path.Dir(r.h.Real(c.Path))+"/ld.lld") {
		c.Linker = "lld"
	} else if r.h.Lenient().IsFile(c.Binutils + "/ld.gold") {
		c.Linker = "gold"
	}
	if err == nil || errors.Is(err, host.ErrNotAsked) || r.Clang != nil && r.h.Same(c.Path, r.Clang.Path) && !r.Clang.Probed {
		return
	}
	severity := finding.Warning // Only //crosstool needs the host compiler.
	if _, named := c.From.(origin.Setting); named {
		severity = finding.Error
	}
	r.Findings.Add(severity, finding.NoHostCompiler, "the host compiler cannot preprocess C++: "+c.Path+" "+err.Error(),
		install.HowToAddToSystem(r.h, install.CXXCompilerPart, 0)+", or set GCC_HOST_COMPILER_PATH")
}
