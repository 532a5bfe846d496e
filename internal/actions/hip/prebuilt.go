package hip

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/gfx"
)

// servingTarget returns the one of some target IDs whose code can stand for a wanted target's, or "". It may leave open a feature that the wanted one sets.
func servingTarget(ids []string, wanted gfx.Target) string {
	for _, candidate := range []gfx.Target{
		wanted, {Processor: wanted.Processor, XNACK: wanted.XNACK}, {Processor: wanted.Processor, SRAMECC: wanted.SRAMECC}, {Processor: wanted.Processor},
	} {
		if slices.Contains(ids, candidate.String()) {
			return candidate.String()
		}
	}
	return ""
}

// unpackArchive takes a prebuilt archive of relocatable device code apart. The output is the directory of its objects.
type unpackArchive struct {
	request
	archive, label string
	bitcodeDirs    []string
}

func (v *unpackArchive) declare(flags *pflag.FlagSet) {
	v.request.declare(flags)
	flags.StringVar(&v.archive, "archive", "", "the archive")
	flags.StringVar(&v.label, "label", "", "the target that imports it")
	flags.StringArrayVar(&v.bitcodeDirs, "bitcode", nil, "the output directory for the --target at the same position")
}

func (v *unpackArchive) run(a *action) error {
	if err := v.load(nil); err != nil {
		return err
	}
	members, hasCode := 0, false
	err := withFile(v.archive, func(file io.ReaderAt, size int64) error {
		return codeobject.EachMember(file, size, func(name string, member *io.SectionReader) error {
			members++
			name = fmt.Sprintf("%05d_%s", members, strings.TrimSuffix(path.Base(name), ".o")) // members may share a name
			object, err := io.ReadAll(member)
			if err != nil {
				return err
			}
			found, err := v.writeBitcode(object, name)
			hasCode = hasCode || found
			return errors.Join(err, writeFile(path.Join(a.output, name+".o"), object))
		})
	})
	if err == nil && !hasCode {
		err = problem.New(errors.New("it holds no relocatable device code"), "remove rdc = True")
	}
	if err != nil {
		return fmt.Errorf("%s imports %s: %w", v.label, v.archive, err)
	}
	return nil
}

// writeBitcode reports whether an object has relocatable device code, and writes that of each GPU target.
func (v *unpackArchive) writeBitcode(object []byte, name string) (bool, error) {
	units, err := codeobject.Scan(bytes.NewReader(object), int64(len(object)))
	if err != nil || !slices.ContainsFunc(units, codeobject.Unit.IsRelocatable) {
		return false, err
	}
	code, err := codeobject.CodeByTarget(object)
	if err != nil {
		return true, err
	}
	has := slices.Sorted(maps.Keys(code))
	for i, id := range v.targetIDs {
		wanted, _ := gfx.Parse(id) // load has checked it
		bitcode := code[servingTarget(has, wanted)]
		if bitcode == nil {
			return true, problem.New(fmt.Errorf("it has no code for %s, only for %s", id, strings.Join(has, ", ")),
				"build the archive for that target too, or give the hip_import only_targets")
		}
		producer := binfmt.Producer(bitcode[:min(len(bitcode), binfmt.ProducerPrefix)])
		if major := version.Major(strings.TrimPrefix(producer, "LLVM")); !v.ClangIsAtLeast(major) {
			return true, problem.New(fmt.Errorf("its bitcode comes from LLVM %d, which clang %d cannot read", major, v.ClangMajor),
				fmt.Sprintf("use a ROCm with clang %d or later, or build the archive with this one", major))
		}
		if err := writeFile(path.Join(v.bitcodeDirs[i], name+".bc"), bitcode); err != nil {
			return true, err
		}
	}
	return true, nil
}

// defineSymbol writes an object that defines a symbol for a bundle, and another for its size.
type defineSymbol struct {
	request
	bundle, symbol string
}

func (v *defineSymbol) declare(flags *pflag.FlagSet) {
	v.request.declare(flags)
	flags.StringVar(&v.bundle, "bundle", "", "the bundle")
	flags.StringVar(&v.symbol, "symbol", "", "its name in C")
}

func (v *defineSymbol) run(a *action) error {
	info, err := os.Stat(v.bundle)
	if err := errors.Join(err, v.load(nil)); err != nil {
		return err
	}
	// The symbol is a pointer, since code could not reach a bundle that lies more than 2 GiB away.
	define := func(name string, value string) string {
		return fmt.Sprintf(".globl %[1]s\n.type %[1]s,%%object\n.size %[1]s,8\n%[1]s: .quad %s\n", quoteForAssembler(name), value)
	}
	return v.assembleLarge(a, ".section .hip_fatbin,\"a\",%progbits\n.p2align 12\n.Lbundle: .incbin "+quoteForAssembler(v.bundle)+"\n"+
		".section .data.rel.ro,\"aw\",%progbits\n.p2align 3\n"+define(v.symbol, ".Lbundle")+define(v.symbol+"_size", fmt.Sprint(info.Size()))+noExecutableStack)
}
