package install

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/gfx"
)

// Bitcode is a directory of device libraries.
type Bitcode struct {
	Dir    string
	Suffix string // ".bc", or ".amdgcn.bc" up to ROCm 3.8
	// Producer is the LLVM that wrote them, such as "19.1.7"; "" if that cannot be read.
	Producer string
	h        *host.Host
}

const isaPrefix = "oclc_isa_version_"

// BitcodeAt returns the device libraries in dir, or nil. Only ocml and ockl are in every release.
func BitcodeAt(h *host.Host, dir string) *Bitcode {
	for _, suffix := range []string{".bc", ".amdgcn.bc"} {
		if ocml := path.Join(dir, "ocml"+suffix); h.IsDir(dir) && h.IsFile(ocml) && h.IsFile(path.Join(dir, "ockl"+suffix)) {
			_, producer, _ := strings.Cut(h.BitcodeProducer(ocml), "LLVM")
			return &Bitcode{dir, suffix, strings.TrimSpace(producer), h}
		}
	}
	return nil
}

// Bitcodes returns every directory of device libraries, with AMD's usual one first.
func (in *Install) Bitcodes() []*Bitcode {
	var dirs []string
	for _, base := range slices.Concat(in.Prefixes, in.LibDirs(), in.existingDirs("share")) {
		dirs = append(dirs, path.Join(base, "amdgcn/bitcode"))
	}
	prefixes := in.LLVMPrefixes()
	for i, prefix := range prefixes {
		if slices.ContainsFunc(prefixes[i+1:], func(later string) bool { return in.h.Same(later, prefix) }) {
			continue // the same LLVM comes again by its real path, and AMD plans to remove this symlink
		}
		for _, base := range append([]string{prefix}, resourceDirs(in.h, prefix)...) {
			for _, lib := range []string{"", "lib", "lib64"} {
				dirs = append(dirs, path.Join(base, lib, "amdgcn/bitcode"))
			}
		}
	}
	var found []*Bitcode
	for _, dir := range slices.Concat(dirs, in.LibDirs(), in.existingDirs("lib/bitcode")) {
		b := BitcodeAt(in.h, dir)
		if b != nil && !slices.ContainsFunc(found, func(seen *Bitcode) bool { return in.h.Same(seen.Dir, dir) }) {
			found = append(found, b)
		}
	}
	return found
}

// LLVM returns the major version of the LLVM that wrote the libraries, or 0.
func (b *Bitcode) LLVM() int { return version.Major(b.Producer) }

// File returns the path of a library, whether it exists or not.
func (b *Bitcode) File(name string) string { return path.Join(b.Dir, name+b.Suffix) }

// Has reports whether a library exists.
func (b *Bitcode) Has(name string) bool { return b.h.IsFile(b.File(name)) }

// ISA returns the name of the device library for a processor.
func ISA(processor string) string { return isaPrefix + strings.TrimPrefix(processor, "gfx") }

// Processors returns the processors and generic targets that have a library, from old to new.
func (b *Bitcode) Processors() []string {
	var names []string
	for _, file := range b.h.List(b.Dir, isaPrefix) {
		if isa, ok := strings.CutSuffix(file[len(isaPrefix):], b.Suffix); ok {
			if t, err := gfx.Parse("gfx" + isa); err == nil && t.String() == "gfx"+isa {
				names = append(names, t.Processor)
			}
		}
	}
	slices.SortFunc(names, gfx.Compare)
	return names
}

// ABI returns the name of the device library for a code object version.
func ABI(codeObject int) string { return "oclc_abi_version_" + string(rune('0'+codeObject)) + "00" }

// UnlinkedSince returns the first clang that is known not to link a library by default, though the
// file may still be shipped. It returns 0 for a library that every clang links.
func UnlinkedSince(name string) int {
	switch {
	case name == "hip":
		return 21
	case strings.HasPrefix(name, "oclc_daz_opt_"), strings.HasPrefix(name, "oclc_correctly_rounded_sqrt_"):
		return 23
	}
	return 0
}

// Linked returns the device libraries that a release of clang links by default for a processor, in clang's
// order. A library that the directory lacks is left out, since the clang of that ROCm does not need it.
func (b *Bitcode) Linked(p gfx.Processor, codeObject, clangMajor int) []string {
	state := func(on bool) string {
		if on {
			return "_on"
		}
		return "_off"
	}
	var files []string
	for _, name := range []string{
		"hip", "ocml", "ockl", "oclc_daz_opt" + state(p.FlushesDenormals), "oclc_unsafe_math_off", "oclc_finite_only_off",
		"oclc_correctly_rounded_sqrt_on", "oclc_wavefrontsize64" + state(p.WavefrontSize == 64), ISA(p.Name), ABI(codeObject),
	} {
		if since := UnlinkedSince(name); b.Has(name) && (since == 0 || clangMajor < since) {
			files = append(files, b.File(name))
		}
	}
	return files
}
