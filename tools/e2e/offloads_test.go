package e2e

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"rules_rocm/tools/internal/offline"
)

// cmdOffloads prints a line for each plain bundle in a file, with its targets sorted. It shares no
// code with rocm_config's own reader. Given a directory, it writes the first bundle's code objects there.
func cmdOffloads(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 1 || len(args) > 2 {
		ts.Fatalf("usage: offloads FILE [DIR]")
	}
	const magic = "__CLANG_OFFLOAD_BUNDLE__"
	data := []byte(ts.ReadFile(args[0]))
	for first := true; ; first, data = false, data[len(magic):] {
		start := bytes.Index(data, []byte(magic))
		if start < 0 {
			return
		}
		data = data[start:]
		rest := data[len(magic):]
		next := func() uint64 {
			n := binary.LittleEndian.Uint64(rest)
			rest = rest[8:]
			return n
		}
		var targets []string
		for range next() {
			offset, size, length := next(), next(), next()
			_, target, isDevice := strings.Cut(string(rest[:length]), "amdhsa--")
			if rest = rest[length:]; !isDevice {
				continue
			}
			if targets = append(targets, target); first && len(args) == 2 {
				ts.Check(offline.WriteFile(filepath.Join(ts.MkAbs(args[1]), target), string(data[offset:offset+size])))
			}
		}
		slices.Sort(targets)
		_, err := fmt.Fprintln(ts.Stdout(), strings.Join(targets, " "))
		ts.Check(err)
	}
}
