package driver

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
)

// Host code that was compiled with -fgpu-rdc refers to the bundle, and from clang 19 to the runtime's
// handle for it, by symbols that the device link must define.
// Newer clangs end both names with a hash of the source.
const (
	bundleSymbol = "__hip_fatbin"
	handleSymbol = "__hip_gpubin_handle"
)

func (st step) planEmbed(s *Settings) (Command, error) {
	host, err := readJSON[hostcc.Options](st.hostOptions)
	if err != nil {
		return Command{}, err
	}
	symbols, err := undefinedBundleSymbols(st.args.operands())
	line := slices.Concat([]string{s.Clang}, host.Target, []string{"-c", "-x", "assembler", "-", "-o", st.args.last("-o")})
	return Command{Args: line, Stdin: embeddingAssembly(st.bundle, symbols)}, err
}

// undefinedBundleSymbols returns the bundle and handle symbols that the objects leave undefined.
func undefinedBundleSymbols(objects []string) ([]string, error) {
	var names []string
	for _, object := range objects {
		file, err := elf.Open(object)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s (%w): rdc needs plain objects, so remove -flto from its options", object, err)
		}
		symbols, _ := file.Symbols() // an object may have no symbol table
		_ = file.Close()
		for _, symbol := range symbols {
			if symbol.Section == elf.SHN_UNDEF && (strings.HasPrefix(symbol.Name, bundleSymbol) || strings.HasPrefix(symbol.Name, handleSymbol)) {
				names = append(names, symbol.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// embeddingAssembly returns assembly that embeds the bundle, and defines each symbol as an alias of it or of its one handle.
func embeddingAssembly(bundle string, symbols []string) string {
	labels := func(prefix string) string {
		var text strings.Builder
		for _, name := range symbols {
			if strings.HasPrefix(name, prefix) {
				fmt.Fprintf(&text, ".globl %[1]s\n.hidden %[1]s\n.type %[1]s,%%object\n%[1]s:\n", name)
			}
		}
		return text.String()
	}
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(bundle) + `"`
	return ".bss\n.p2align 3\n" + labels(handleSymbol) + ".zero 8\n" +
		".section .hip_fatbin,\"a\",%progbits\n.p2align 12\n" + labels(bundleSymbol) + ".incbin " + quoted + "\n" +
		".section .note.GNU-stack,\"\",%progbits\n"
}
