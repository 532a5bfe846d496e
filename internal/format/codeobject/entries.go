package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"strings"
)

// BundleAlignment is the -bundle-align with which clang calls clang-offload-bundler.
const BundleAlignment = 4096

// An Entry is one part of a bundle.
type Entry struct {
	// ID is as in "hipv4-amdgcn-amd-amdhsa--gfx90a". Target is its GPU target, or "" for the host.
	ID, Target string
	Content    []byte
}

// Entries returns the parts of an uncompressed bundle, or of the one in a host object.
func Entries(data []byte) ([]Entry, error) {
	if file, err := elf.NewFile(bytes.NewReader(data)); err == nil && file.Section(hipSection) != nil {
		if data, err = file.Section(hipSection).Data(); err != nil {
			return nil, err
		}
	}
	table := bytes.NewReader(data)
	header, err := decode[bundleHeader](table, "the bundle's header")
	if err != nil || string(header.Magic[:]) != bundleMagic {
		return nil, errors.New("it is no uncompressed offload bundle")
	}
	var entries []Entry
	var s scanner
	for range header.Entries {
		place, id, err := s.readEntry(table)
		if err != nil {
			return nil, err
		}
		entry := Entry{ID: id}
		if entry.Target, err = entryTarget(id); err != nil {
			return nil, err
		}
		if place.Size > 0 {
			if !within(place.Offset, place.Size, uint64(len(data))) {
				return nil, errTruncated
			}
			entry.Content = data[place.Offset:][:place.Size]
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Content is bytes of a known number that are read once, so that a large bundle need not be in memory.
type Content struct {
	io.Reader
	Size int64
}

// InMemory returns the Content of some bytes.
func InMemory(data []byte) Content { return Content{bytes.NewReader(data), int64(len(data))} }

// Bundled returns what clang-offload-bundler would write for entries with these IDs. Starting that program takes far longer than bundling.
func Bundled(ids []string, contents []Content) Content {
	header := binary.LittleEndian.AppendUint64([]byte(bundleMagic), uint64(len(ids)))
	size := int64(len(header) + len(ids)*bundleEntrySize + len(strings.Join(ids, "")))
	var parts []io.Reader
	for i, content := range contents {
		padding := -size & (BundleAlignment - 1)
		for _, field := range []int64{size + padding, content.Size, int64(len(ids[i]))} {
			header = binary.LittleEndian.AppendUint64(header, uint64(field))
		}
		header, parts = append(header, ids[i]...), append(parts, bytes.NewReader(make([]byte, padding)), content)
		size += padding + content.Size
	}
	return Content{io.MultiReader(bytes.NewReader(header), io.MultiReader(parts...)), size}
}

// OnlyTargetsMark is the content of the host's entry, which the runtime ignores, in a bundle that leaves some of the build's GPU targets out on purpose.
const OnlyTargetsMark = "only_targets"

// CodeByTarget returns the code object or the bitcode of each GPU target in the object or bundle of one source.
func CodeByTarget(data []byte) (map[string][]byte, error) {
	found := map[string][]byte{}
	s := scanner{onCode: func(target string, code *io.SectionReader) (err error) {
		found[target], err = io.ReadAll(io.NewSectionReader(code, 0, code.Size()))
		return err
	}}
	return found, s.scanFile(bytes.NewReader(data), int64(len(data)))
}

// A Mislabel is an entry of a bundle whose code is for another processor than its ID says.
type Mislabel struct{ Label, Processor string }

// Mislabelled returns the processor of a code object if that is not the processor of a target ID, and otherwise "".
func Mislabelled(label string, code io.ReaderAt, size int64) string {
	header, err := decodeAt[elf.Header64](io.NewSectionReader(code, 0, size), 0, "the ELF header")
	if err != nil || !strings.HasPrefix(string(header.Ident[:]), elf.ELFMAG) || elf.Machine(header.Machine) != elf.EM_AMDGPU {
		return ""
	}
	if wanted, _, _ := strings.Cut(label, ":"); processorName(uint8(header.Flags)) != wanted {
		return processorName(uint8(header.Flags))
	}
	return ""
}

// maxLabelCheck is how much a Scan decompresses to check labels. It keeps a library of gigabytes quick, and the memory small.
const maxLabelCheck = 32 << 20

// mislabels checks the entries of a bundle, in the order of the table.
func mislabels(bundle *io.SectionReader, table codeTable) []Mislabel {
	var found []Mislabel
	var end uint64
	for _, code := range table {
		if code.offset < end { // a compressed bundle is cheap to read only forwards
			continue
		}
		end = code.offset + code.size
		if processor := Mislabelled(code.target, io.NewSectionReader(bundle, int64(code.offset), int64(code.size)), int64(code.size)); processor != "" {
			found = append(found, Mislabel{code.target, processor})
		}
	}
	return found
}
