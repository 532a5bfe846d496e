package hip

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/problem"
)

// With the old offload driver, relocatable host code registers its own kernels. It refers to the bundle, and from clang 19
// to the runtime's handle for it, by symbols that the device link must define. Newer clangs end both names with a hash of the source.
const (
	bundleSymbol = "__hip_fatbin"
	handleSymbol = "__hip_gpubin_handle"
)

// linkedTwice starts the name of a symbol that two device links of the same code both define, so that the linker's message has the fix.
const linkedTwice = "rdc code is device-linked twice: put the rdc libraries under one hip_library with joins_rdc = True"

// embed writes the object that gives a program its device-linked bundle. The arguments after "--" are the host objects.
type embed struct {
	request
	bundle  string
	symbols []string
}

func (v *embed) declare(flags *pflag.FlagSet) {
	v.request.declare(flags)
	flags.StringVar(&v.bundle, "bundle", "", "the bundle of the device link")
	flags.StringArrayVar(&v.symbols, "symbol", nil, "a further symbol to define, by which a link asks for the object")
}

func (v *embed) run(a *action) error {
	if err := v.load(nil); err != nil {
		return err
	}
	needs, err := readRegistrationNeeds(a.args)
	if err != nil {
		return err
	}
	marks := markingAssembly(v.symbols)
	if needs.entries == "" {
		return v.assembleLarge(a, marks+embeddingAssembly(v.bundle, needs.symbols))
	}
	return withScratch(a.output, func(scratch string) error {
		registration, guard := path.Join(scratch, "registration.o"), path.Join(scratch, "guard.o")
		if err := v.writeRegistration(a, needs.entries, registration, scratch); err != nil {
			return err
		}
		if err := v.assemble(a, marks+anchoringAssembly(needs.entrySymbols), guard); err != nil {
			return err
		}
		return joinObjects(a, v.Settings, v.translation, []string{registration, guard})
	})
}

// assembleLarge writes the action's output from assembly that includes a bundle.
func (r *request) assembleLarge(a *action, text string) error {
	if err := r.assemble(a, text, a.output); err != nil {
		return err
	}
	return patch(a.output, codeobject.MarkBundleLarge)
}

func (r *request) assemble(a *action, text, output string) error {
	cmd := r.Command(slices.Concat([]string{r.Clang}, r.Target, []string{"-c", "-x", "assembler", "-", "-o", output})...)
	cmd.Stdin = text
	return a.report(cmd.Run())
}

// registrationNeeds is what relocatable host objects leave to the device link.
type registrationNeeds struct {
	// symbols are the undefined ones for the bundle and its handle, in order.
	symbols []string
	// entries is the section in which the objects only list their kernels and variables, as with the new offload driver, or "".
	entries string
	// entrySymbols are the global symbols in that section.
	entrySymbols []string
}

func readRegistrationNeeds(objects []string) (registrationNeeds, error) {
	var needs registrationNeeds
	var ofOld, ofNew string
	for _, object := range objects {
		file, err := elf.Open(object)
		if err != nil {
			return needs, fmt.Errorf("cannot read %s (%w): rdc needs plain objects", object, err)
		}
		symbols, _ := file.Symbols() // an object may have no symbol table
		_ = file.Close()
		entries := slices.IndexFunc(file.Sections, func(s *elf.Section) bool {
			return s.Type == elf.SHT_PROGBITS && strings.HasSuffix(s.Name, "_entries") && strings.Contains(s.Name, "offload")
		})
		if entries >= 0 {
			needs.entries, ofNew = file.Sections[entries].Name, object
		}
		hasKernels, known := false, len(needs.symbols)
		for _, symbol := range symbols {
			isUndefined := symbol.Section == elf.SHN_UNDEF
			if int(symbol.Section) == entries && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
				needs.entrySymbols = append(needs.entrySymbols, symbol.Name)
			}
			hasKernels = hasKernels || !isUndefined && strings.Contains(symbol.Name, "__device_stub__")
			if isUndefined && (strings.HasPrefix(symbol.Name, bundleSymbol) || strings.HasPrefix(symbol.Name, handleSymbol)) {
				needs.symbols, ofOld = append(needs.symbols, symbol.Name), object
			}
		}
		if hasKernels && entries < 0 && len(needs.symbols) == known {
			return needs, problem.New(fmt.Errorf("%s has kernels, and this clang registers them in a way that the rules do not know", object),
				"upgrade rules_rocm, or build without rdc")
		}
	}
	if needs.entries != "" && needs.symbols != nil {
		return needs, problem.New(fmt.Errorf("the rdc code was compiled with both of clang's offload drivers: %s with the old one, and %s with the new", ofOld, ofNew),
			"compile all of it with one release of clang, and give --offload-new-driver to all of it or to none")
	}
	slices.Sort(needs.symbols)
	needs.symbols = slices.Compact(needs.symbols)
	return needs, nil
}

// writeRegistration has clang-linker-wrapper write its code that registers the entries. It does so for an empty
// bundle, which is then replaced. The wrapper hands that object only to a host linker, so a script stands in for one.
func (v *embed) writeRegistration(a *action, entries, output, scratch string) error {
	r, err := v.emptyDevicePass(a, []string{"--offload-new-driver"}, scratch)
	if err != nil {
		return err
	}
	last := len(r.Jobs) - 1
	if !r.Jobs[last].mentions("--emit-fatbin-only") {
		return problem.New(errors.New("this clang cannot register rdc code of the new offload driver apart from a program"),
			"remove --offload-new-driver")
	}
	script := "#!/bin/sh\nfor input; do case $input in *.o) exec " +
		words.Quote(v.Tools.Linker) + " -r \"$input\" -o " + words.Quote(output) + ";; esac; done; exit 1\n"
	linker := path.Join(scratch, "linker")
	if err := os.WriteFile(linker, []byte(script), 0o777); err != nil {
		return err
	}
	r.Jobs[last] = append(slices.DeleteFunc(r.Jobs[last], func(word string) bool {
		return word == "--emit-fatbin-only" || strings.HasPrefix(word, "--linker-path=")
	}), "--linker-path="+linker)
	if err := r.runJobs(r.Jobs); err != nil {
		return err
	}
	if units, err := toolkit.ScanFile(output); err != nil || len(units) == 0 {
		return problem.New(fmt.Errorf("clang-linker-wrapper wrote no object that registers a bundle (%w)", err), "upgrade rules_rocm, or build without rdc")
	}
	if err := withContents([]string{v.bundle}, func(contents []codeobject.Content) error { return attach(output, contents[0], output) }); err != nil {
		return err
	}
	// Clang 24 gives its own, empty part of the entries' section the flag SHF_GNU_RETAIN. For gold it is then another section.
	return patch(output, func(object codeobject.Patchable) error {
		return codeobject.SetSectionFlags(object, entries, elf.SHF_ALLOC|elf.SHF_WRITE)
	})
}

// anchoringAssembly returns assembly that refers to each entry. The registration refers only to the ends of their
// section, and lld's --gc-sections would drop them all. The registration covers the whole program, so a second one must not link.
func anchoringAssembly(entries []string) string {
	var text strings.Builder
	text.WriteString(".section .rodata.offload_anchor,\"aR\",%progbits\n" + definition(linkedTwice))
	for _, name := range entries {
		fmt.Fprintf(&text, ".reloc ., BFD_RELOC_NONE, %s\n", quoteForAssembler(name))
	}
	return text.String() + ".byte 0\n" + noExecutableStack
}

const noExecutableStack = ".section .note.GNU-stack,\"\",%progbits\n"

// embeddingAssembly returns assembly that embeds the bundle, and defines each symbol as an alias of it or of its one handle.
func embeddingAssembly(bundle string, symbols []string) string {
	var handles, bundles string
	for _, name := range symbols {
		if hash, isBundle := strings.CutPrefix(name, bundleSymbol); isBundle {
			bundles += definition(name)
			handles += definition(strings.TrimSpace(linkedTwice + " " + hash))
		} else {
			handles += definition(name)
		}
	}
	return ".bss\n.p2align 3\n" + handles + ".zero 8\n" +
		".section .hip_fatbin,\"a\",%progbits\n.p2align 12\n" + bundles + ".incbin " + quoteForAssembler(bundle) + "\n" + noExecutableStack
}

// markingAssembly returns assembly that defines some symbols, for a link to ask for.
func markingAssembly(symbols []string) string {
	lines := []string{".section .rodata.device_link,\"a\",%progbits\n"}
	for _, symbol := range symbols {
		lines = append(lines, definition(symbol))
	}
	return strings.Join(lines, "") + ".byte 0\n"
}

func definition(symbol string) string {
	return fmt.Sprintf(".globl %[1]s\n.hidden %[1]s\n.type %[1]s,%%object\n%[1]s:\n", quoteForAssembler(symbol))
}

func quoteForAssembler(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
