package config

import (
	"path"
	"slices"
	"strings"
	"sync"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// chooseClangAndBitcode chooses the first device libraries that one of the candidate clangs can read, and then the
// clang closest to the LLVM that produced them. It runs no program.
func (r *resolver) chooseClangAndBitcode() {
	if r.Install != nil || !r.Findings.Failed() {
		r.chooseClangAndBitcodeAmong(r.clangCandidates())
	}
}

// DefaultClang returns the clang that would be chosen if no variable named one, or nil.
func DefaultClang(h *host.Host, request Request, in *install.Install) *Clang {
	r := &resolver{Config: &Config{Install: in}, h: h, request: request}
	r.chooseClangAndBitcodeAmong(in.Clangs(), origin.Install)
	return r.Clang
}

func (r *resolver) chooseClangAndBitcodeAmong(clangs []install.Clang, clangFrom origin.Origin) {
	bitcodes, bitcodeFrom := r.bitcodeCandidates(clangs, clangFrom != origin.Install)
	if clangFrom == origin.Install && r.Install != nil {
		clangs = r.addProducerClangs(clangs, bitcodes)
	}
	if len(bitcodes) > 0 {
		readable := func(b *install.Bitcode) bool {
			return slices.ContainsFunc(clangs, func(c install.Clang) bool { return canRead(c.Major, b) })
		}
		r.Bitcode = bitcodes[max(slices.IndexFunc(bitcodes, readable), 0)]
		r.BitcodeFrom = bitcodeFrom
	}
	if len(clangs) > 0 {
		best := slices.MinFunc(clangs, func(a, b install.Clang) int { return r.distanceFromBitcode(a) - r.distanceFromBitcode(b) })
		r.Clang = &Clang{Clang: best, From: clangFrom}
		if r.Install != nil && r.Install.Trees != nil {
			r.Clang.SharedLibraries = r.Install.LoadedBy(r.Install.LLVMTools(best))
			r.h.OfferLibraries(path.Dir(best.Path), r.Clang.SharedLibraries.Dirs)
		}
		r.clangProcessors = sync.OnceValue(func() []string { return compiler.AskProcessors(r.h, best.Path) })
	}
}

// addProducerClangs adds, for each set of device libraries, a clang of the LLVM that produced it, where the install has
// that only as bin/clang++-N.
func (r *resolver) addProducerClangs(clangs []install.Clang, bitcodes []*install.Bitcode) []install.Clang {
	for _, b := range bitcodes {
		if b.LLVM() != 0 && !slices.ContainsFunc(clangs, func(c install.Clang) bool { return c.Major == b.LLVM() }) {
			if c, ok := r.Install.NumberedClang(b.LLVM()); ok {
				clangs = append(clangs, c)
			}
		}
	}
	return clangs
}

// canRead reports whether a clang of that major version can read the bitcode. LLVM reads older bitcode but not newer.
// An unknown version is given the benefit of the doubt.
func canRead(major int, b *install.Bitcode) bool { return major == 0 || b.LLVM() <= major }

// distanceFromBitcode ranks a clang for the chosen bitcode. The lowest value wins.
func (r *resolver) distanceFromBitcode(c install.Clang) int {
	const unknown, unreadable = 1000, 2000
	if r.Bitcode == nil {
		return 0
	}
	llvm := r.Bitcode.LLVM()
	if _, resource, ok := strings.Cut(r.Bitcode.Dir, "/clang/"); ok && llvm == 0 {
		llvm = version.Major(resource)
	}
	switch {
	case c.Major != 0 && c.Major < llvm:
		return unreadable - c.Major
	case path.Base(c.Prefix()) == "llvm" && install.Within(r.h.Real(r.Bitcode.Dir), r.h.Real(c.Prefix())):
		return -1 // The bitcode lies inside this LLVM, so they were built together.
	case c.Major == 0 || llvm == 0:
		return unknown
	}
	return c.Major - llvm
}

// clangCandidates returns the clang that the user named, or else the install's clangs, with their origin.
func (r *resolver) clangCandidates() ([]install.Clang, origin.Origin) {
	advice := "set " + r.request.clangSettings()[0] + " to the directory of a clang++ that has the AMDGPU target"
	if named := r.namedClang(); named.Value != "" {
		dir := r.h.Abs(named.Value)
		if named.By == origin.Variable(envvar.LLVMPath) {
			dir = path.Join(dir, "bin")
		}
		if c, ok := install.ClangIn(r.h, dir); ok {
			return []install.Clang{c}, named.By
		}
		if r.need.Compilers {
			r.Findings.Error(finding.NoCompiler, named.By.String()+" is set, and there is no clang++ in "+dir,
				r.unsetOr(named.By, advice))
		}
		return nil, named.By
	}
	if r.Install == nil {
		return nil, origin.Install
	}
	clangs := r.Install.Clangs()
	if len(clangs) == 0 && r.need.Compilers {
		tried := []string{r.Install.Root() + "/llvm", r.Install.Root() + "/lib/llvm"}
		var where []string
		for _, prefix := range append(tried, slices.DeleteFunc(r.Install.LLVMPrefixes(), func(p string) bool { return slices.Contains(tried, p) })...) {
			where = append(where, "looked for "+path.Join(prefix, "bin/clang++"))
		}
		purpose := r.Purpose()
		if bitcodes := r.Install.Bitcodes(); len(bitcodes) > 0 { // Suggest the clang that produced the bitcode.
			purpose.Clang = bitcodes[0].LLVM()
		}
		r.Findings.Error(finding.NoCompiler, r.Install.Root()+" has no clang", r.Install.HowToAdd(purpose, install.ClangPart)+"; or "+advice, where...)
	}
	return clangs, origin.Install
}

// bitcodeCandidates returns the device libraries that the user named. Otherwise it returns the install's, followed by
// those that come with a named clang.
func (r *resolver) bitcodeCandidates(clangs []install.Clang, clangNamed bool) ([]*install.Bitcode, origin.Origin) {
	advice := "set " + r.request.bitcodeSettings()[0] + " to the directory of ocml.bc and ockl.bc"
	if named := r.namedBitcode(); named.Value != "" {
		dirs := []string{r.h.Abs(named.Value)}
		if variable, ok := named.By.(origin.Variable); ok { // Clang accepts a list of directories in these variables.
			dirs = append(dirs, r.h.Dirs(envvar.Name(variable))...)
		}
		for _, dir := range dirs {
			if b := install.BitcodeAt(r.h, dir); b != nil {
				return []*install.Bitcode{b}, named.By
			}
		}
		r.Findings.Error(finding.NoBitcode, named.By.String()+" names "+r.h.Abs(named.Value)+", which does not hold ocml.bc and ockl.bc",
			r.unsetOr(named.By, advice))
		return nil, named.By
	}
	if r.Install == nil {
		return nil, origin.Install
	}
	var found []*install.Bitcode
	looked := r.h.Trace(func() {
		if found = r.Install.Bitcodes(); clangNamed && len(clangs) > 0 {
			found = append(found, install.Open(r.h, clangs[0].Prefix()).Bitcodes()...)
		}
	})
	if len(found) == 0 && r.need.Bitcode {
		dirs := slices.DeleteFunc(looked, func(p string) bool { return !strings.HasSuffix(p, "amdgcn/bitcode") })
		purpose := r.Purpose()
		purpose.Clang = install.PairedClang(r.hipVersion.Version, clangs)
		r.Findings.Error(finding.NoBitcode, r.Install.Root()+" has no device libraries (ocml.bc and ockl.bc)",
			r.Install.HowToAdd(purpose, install.BitcodePart)+"; or "+advice, finding.Labelled("looked in", append(dirs, r.Install.LibDirs()...))...)
	}
	return found, origin.Install
}
