package driver

import (
	"bytes"
	"encoding/binary"
)

// Starting clang-offload-bundler loads all of LLVM, which takes far longer than bundling. A persistent
// worker therefore runs it once for each list of GPU targets, and lays out later bundles in the same way.

const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	bundleAlignment = 4096
)

// A bundleLayout is the IDs of an uncompressed bundle's entries. They are read from the bundler's output,
// since each of its releases normalises them in its own way.
type bundleLayout [][]byte

// bundleEntry is the part of an entry's header that comes before its ID.
type bundleEntry struct{ Offset, Size, IDLength uint64 }

// learnBundleLayout returns the layout of a bundle of these contents, or nil if write would not reproduce that bundle.
func learnBundleLayout(bundle []byte, contents [][]byte) bundleLayout {
	header := bytes.NewBuffer(bundle)
	header.Next(len(bundleMagic) + 8) // and the count of entries
	var layout bundleLayout
	for range contents {
		var entry bundleEntry
		if binary.Read(header, binary.LittleEndian, &entry) != nil || entry.IDLength > uint64(header.Len()) {
			return nil
		}
		layout = append(layout, bytes.Clone(header.Next(int(entry.IDLength))))
	}
	if !bytes.Equal(layout.write(contents), bundle) {
		return nil
	}
	return layout
}

// write returns the bundle that has one of the contents in each entry.
func (l bundleLayout) write(contents [][]byte) []byte {
	header := binary.LittleEndian.AppendUint64([]byte(bundleMagic), uint64(len(l)))
	headerSize := len(header)
	for _, id := range l {
		headerSize += binary.Size(bundleEntry{}) + len(id)
	}
	bundle := make([]byte, headerSize)
	for i, id := range l {
		bundle = append(bundle, make([]byte, -len(bundle)&(bundleAlignment-1))...)
		for _, field := range []int{len(bundle), len(contents[i]), len(id)} {
			header = binary.LittleEndian.AppendUint64(header, uint64(field))
		}
		header, bundle = append(header, id...), append(bundle, contents[i]...)
	}
	copy(bundle, header)
	return bundle
}
