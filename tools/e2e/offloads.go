package e2e

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"rules_rocm/tools/internal/offline"
)

// cmdOffloads prints a line for each plain bundle in a file, with its targets sorted. Given a directory, it writes
// the first bundle's code objects there.
func cmdOffloads(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 1 || len(args) > 2 {
		ts.Fatalf("usage: offloads FILE [DIR]")
	}
	for i, bundle := range readBundles([]byte(ts.ReadFile(args[0]))) {
		for target, code := range bundle {
			if i == 0 && len(args) == 2 {
				ts.Check(offline.WriteFile(filepath.Join(ts.MkAbs(args[1]), target), string(code)))
			}
		}
		_, err := fmt.Fprintln(ts.Stdout(), strings.Join(slices.Sorted(maps.Keys(bundle)), " "))
		ts.Check(err)
	}
}

// readBundles returns each plain bundle's code by target. It shares no code with rocm_config's own reader.
func readBundles(data []byte) []map[string][]byte {
	const magic = "__CLANG_OFFLOAD_BUNDLE__"
	var bundles []map[string][]byte
	for ; ; data = data[len(magic):] {
		start := bytes.Index(data, []byte(magic))
		if start < 0 {
			return bundles
		}
		data = data[start:]
		rest := data[len(magic):]
		next := func() uint64 {
			n := binary.LittleEndian.Uint64(rest)
			rest = rest[8:]
			return n
		}
		bundle := map[string][]byte{}
		for range next() {
			offset, size, length := next(), next(), next()
			if _, target, isDevice := strings.Cut(string(rest[:length]), "amdhsa--"); isDevice {
				bundle[target] = data[offset:][:size]
			}
			rest = rest[length:]
		}
		bundles = append(bundles, bundle)
	}
}
