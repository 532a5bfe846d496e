package codeobject

import (
	"bytes"
	"encoding/binary"
)

// BundleAlignment is the value of clang-offload-bundler's -bundle-align with which a BundleLayout writes.
const BundleAlignment = 4096

// A BundleLayout is the IDs of an uncompressed bundle's entries. They are read from the bundler's output,
// since each of its releases normalises them in its own way.
type BundleLayout [][]byte

// LearnBundleLayout returns the layout of a bundle of these contents, or nil if Write would not reproduce that bundle.
func LearnBundleLayout(bundle []byte, contents [][]byte) BundleLayout {
	header := bytes.NewBuffer(bundle)
	header.Next(bundleHeaderSize)
	var layout BundleLayout
	for range contents {
		var entry bundleEntry
		if binary.Read(header, binary.LittleEndian, &entry) != nil || entry.IDLength > uint64(header.Len()) {
			return nil
		}
		layout = append(layout, bytes.Clone(header.Next(int(entry.IDLength))))
	}
	if !bytes.Equal(layout.Write(contents), bundle) {
		return nil
	}
	return layout
}

// Write returns the bundle that has one of the contents in each entry.
func (l BundleLayout) Write(contents [][]byte) []byte {
	header := binary.LittleEndian.AppendUint64([]byte(bundleMagic), uint64(len(l)))
	headerSize := len(header)
	for _, id := range l {
		headerSize += bundleEntrySize + len(id)
	}
	bundle := make([]byte, headerSize)
	for i, id := range l {
		bundle = append(bundle, make([]byte, -len(bundle)&(BundleAlignment-1))...)
		for _, field := range []int{len(bundle), len(contents[i]), len(id)} {
			header = binary.LittleEndian.AppendUint64(header, uint64(field))
		}
		header, bundle = append(header, id...), append(bundle, contents[i]...)
	}
	copy(bundle, header)
	return bundle
}
