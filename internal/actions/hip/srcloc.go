package hip

import (
	"bytes"
	"os"
	"regexp"

	"rules_rocm/internal/format/binfmt"
)

// Clang attaches !srcloc, an offset into the source, to each inline assembly. An edit anywhere before it would therefore
// change the bitcode. LLVM reads the number only to place a diagnostic, and the second stage prints none. But it may
// compare the nodes of two instructions, so each distinct node is replaced by another distinct one.

// withStableLocations rewrites inputFile as text whose !srcloc nodes do not depend on the place in the source.
func (r runner) withStableLocations(bitcode []byte) error {
	if !binfmt.BitcodeAttaches(bitcode, "srcloc") {
		return nil
	}
	const textFile = scratchMark + "/input.ll"
	result, err := r.try(secondStage(r.pipeline).Jobs[0].withAction(textFile, "-emit-llvm", "-disable-llvm-passes", "-emit-llvm-uselists", "-w"))
	if err != nil || result.Refused { // the bitcode is still right
		return err
	}
	text, err := os.ReadFile(r.path(textFile))
	if err != nil {
		return err
	}
	return os.WriteFile(r.path(inputFile), stableLocations(text), 0o666)
}

var locationPattern = regexp.MustCompile(`!srcloc !(\d+)`)

// stableLocations gives each !srcloc the number of its node as its value, and removes the nodes that nothing else uses.
// A call that warns when it is not optimised away has one too.
func stableLocations(module []byte) []byte {
	var lines [][]byte
	isUnused := map[string]bool{}
	for line := range bytes.Lines(module) {
		// Only an instruction is indented, and its metadata follows its last string.
		if start := bytes.LastIndexByte(line, '"') + 1; line[0] == ' ' && bytes.Contains(line[start:], []byte("!srcloc")) {
			if match := locationPattern.FindSubmatch(line[start:]); match != nil {
				isUnused["!"+string(match[1])] = true
				line = append(line[:start:start], locationPattern.ReplaceAll(line[start:], []byte("!srcloc !{i64 $1}"))...)
			}
		}
		if !bytes.HasPrefix(line, []byte("; ModuleID")) {
			lines = append(lines, line)
		}
	}
	for _, line := range lines {
		for _, rest := range bytes.Split(line[1:], []byte("!"))[1:] { // not the name that a line defines
			digits := len(rest) - len(bytes.TrimLeft(rest, "0123456789"))
			delete(isUnused, "!"+string(rest[:digits]))
		}
	}
	stable := make([]byte, 0, len(module))
	for _, line := range lines {
		if name, _, _ := bytes.Cut(line, []byte(" ")); !isUnused[string(name)] {
			stable = append(stable, line...)
		}
	}
	return stable
}
