// Package verify compares what the rules built with what one plain call of clang builds. It knows nothing of the shortcuts.
package verify

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// HostDifference names the first part in which two host objects differ, or returns "". It ignores the device code in them,
// and with that the order of sections and symbols, which clang's bundler changes when it adds relocatable code.
func HostDifference(ours, plain []byte) (string, error) {
	if bytes.Equal(ours, plain) {
		return "", nil
	}
	got, err := describe(ours)
	if err != nil {
		return "", err
	}
	want, err := describe(plain)
	if err != nil {
		return "", err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))
	slices.Sort(names)
	for _, name := range names {
		if !slices.Equal(got[name], want[name]) {
			return name, nil
		}
	}
	return "", nil
}

// holdsDeviceCode reports whether a section has a bundle, one of its entries, or an offload binary.
func holdsDeviceCode(section string) bool {
	return section == ".hip_fatbin" || section == ".llvm.offloading" || strings.HasPrefix(section, "__CLANG_OFFLOAD_BUNDLE__")
}

// describe maps each part of an object, such as "section .text", to its contents. Several parts may have one name.
func describe(object []byte) (map[string][]string, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, _ := file.Symbols() // an object may have no symbol table
	sectionOf := func(symbol elf.Symbol) string {
		if int(symbol.Section) < len(file.Sections) {
			return file.Sections[symbol.Section].Name
		}
		return symbol.Section.String()
	}
	parts := map[string][]string{}
	for _, symbol := range symbols {
		if name := "symbol " + symbol.Name; symbol.Name != "" && !holdsDeviceCode(sectionOf(symbol)) {
			parts[name] = append(parts[name], fmt.Sprint(sectionOf(symbol), symbol.Info, symbol.Other, symbol.Value, symbol.Size))
		}
	}
	// The other kinds of section hold only indexes of symbols and sections.
	const addressSignificance = elf.SHT_LOOS + 0xfff4c03
	skipped := []elf.SectionType{elf.SHT_NULL, elf.SHT_SYMTAB, elf.SHT_STRTAB, elf.SHT_GROUP, elf.SHT_SYMTAB_SHNDX, addressSignificance}
	for _, section := range file.Sections {
		if holdsDeviceCode(section.Name) || slices.Contains(skipped, section.Type) {
			continue
		}
		content := fmt.Sprint(section.Flags, section.Addralign, section.Size)
		data, _ := section.Data() // .bss has none
		if section.Type == elf.SHT_RELA && file.Class == elf.ELFCLASS64 {
			relocations := make([]elf.Rela64, len(data)/binary.Size(elf.Rela64{}))
			if _, err := binary.Decode(data, file.ByteOrder, relocations); err != nil {
				return nil, err
			}
			data = nil
			for _, r := range relocations {
				data = fmt.Append(data, r.Off, elf.R_TYPE64(r.Info), r.Addend)
				if index := int(elf.R_SYM64(r.Info)) - 1; 0 <= index && index < len(symbols) {
					data = fmt.Append(data, symbols[index].Name, sectionOf(symbols[index]))
				}
			}
		}
		parts["section "+section.Name] = append(parts["section "+section.Name], content+string(data))
	}
	return parts, nil
}

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// A quoted line of source starts with a space.
	diagnostic = regexp.MustCompile(`(?m)^(\S.*: )?(warning|error|remark|note): .*$`)
	// Each action has a directory of its own for temporary files, and clang gives them random names.
	temporary = regexp.MustCompile(`\S*\.tmp/\S*`)
)

// DiagnosticDifference returns a diagnostic that only ours has, and one that only the plain call has. Each may be "".
// Both repeat a diagnostic for each pass, so it does not count them.
func DiagnosticDifference(ours, plain string) (extra, missing string) {
	lines := func(text string) []string {
		return diagnostic.FindAllString(temporary.ReplaceAllString(colour.ReplaceAllString(text, ""), "TEMPORARY"), -1)
	}
	firstOnlyIn := func(these, others []string) string {
		if i := slices.IndexFunc(these, func(line string) bool { return !slices.Contains(others, line) }); i >= 0 {
			return these[i]
		}
		return ""
	}
	return firstOnlyIn(lines(ours), lines(plain)), firstOnlyIn(lines(plain), lines(ours))
}
