package codeobject

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// The builders in this file write each format from its description, and share
// no type with the readers.

const hostID = "host-x86_64-unknown-linux-gnu-"

func must[T comparable](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func encode[T comparable](values ...T) []byte {
	b, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return b
}

func pad(b []byte, alignment int) []byte {
	return slices.Concat(b, make([]byte, (alignment-len(b)%alignment)%alignment))
}

func patch(b []byte, off int, with []byte) []byte {
	b = slices.Clone(b)
	copy(b[off:], with)
	return b
}

// bundleTable returns the table of a bundle whose entries each hold codeSize bytes.
func bundleTable(codeSize int, ids ...string) []byte {
	off := 32 + 24*len(ids) + len(strings.Join(ids, ""))
	b := slices.Concat([]byte("__CLANG_OFFLOAD_BUNDLE__"), encode(uint64(len(ids))))
	for _, id := range ids {
		b = slices.Concat(b, encode(uint64(off), uint64(codeSize), uint64(len(id))), []byte(id))
		off += codeSize
	}
	return b
}

// bundleOf fills each entry with both magics, to mislead a reader that searches for them.
func bundleOf(ids ...string) []byte {
	const code = "CCOB__CLANG_OFFLOAD_BUNDLE__"
	return append(bundleTable(len(code), ids...), strings.Repeat(code, len(ids))...)
}

func entryIDs(targets ...string) []string {
	ids := []string{hostID}
	for _, target := range targets {
		ids = append(ids, "hipv4-amdgcn-amd-amdhsa--"+target)
	}
	return ids
}

func bundleFor(targets ...string) []byte { return bundleOf(entryIDs(targets...)...) }

func compress(version, method uint16, uncompressed []byte) []byte {
	var body []byte
	if method == methodZstd {
		encoder := must(zstd.NewWriter(nil, zstd.WithSingleSegment(true), zstd.WithEncoderConcurrency(1)))
		body = encoder.EncodeAll(uncompressed, nil)
	} else {
		var buf bytes.Buffer
		w := zlib.NewWriter(&buf)
		must(w.Write(uncompressed))
		must(0, w.Close())
		body = buf.Bytes()
	}
	var sizes []byte
	switch version {
	case 1:
		sizes = encode(uint32(len(uncompressed)))
	case 2:
		sizes = encode(uint32(24+len(body)), uint32(len(uncompressed)))
	default:
		sizes = encode(uint64(32+len(body)), uint64(len(uncompressed)))
	}
	return slices.Concat([]byte("CCOB"), encode(version, method), sizes, []byte("somehash"), body)
}

func offloadImage(triple, arch string) []byte {
	const text = 32 + 40 + 32
	names := "arch\x00triple\x00" + arch + "\x00" + triple + "\x00"
	body := pad(slices.Concat(
		encode[uint16](2, 4), encode[uint32](0), encode[uint64](72, 2, 0, 0),
		encode(text, text+12, text+5, uint64(text+13+len(arch))), []byte(names)), 8)
	return slices.Concat([]byte("\x10\xff\x10\xad"), encode[uint32](1), encode(uint64(32+len(body)), 32, 40), body)
}

type image struct{ triple, arch string }

func amd(arch string) image { return image{"amdgcn-amd-amdhsa", arch} }

// offloadBinary returns one of version 2. No NUL ends a value, so only its size can.
func offloadBinary(images ...image) []byte {
	const keys, code = "arch\x00triple\x00", "BC\xc0\xde"
	tablesAt := uint64(32 + 40*len(images))
	textAt := tablesAt + uint64(48*len(images))
	var entries, tables []byte
	text := keys
	for _, im := range images {
		at, arch, triple := textAt+uint64(len(text)), uint64(len(im.arch)), uint64(len(im.triple))
		entries = slices.Concat(entries, encode[uint16](2, 4), encode[uint32](0), encode(tablesAt+uint64(len(tables)), 2, at+arch+triple, uint64(len(code))))
		tables = append(tables, encode(textAt, at, arch, textAt+5, at+arch, triple)...)
		text += im.arch + im.triple + code
	}
	body := pad(slices.Concat(entries, tables, []byte(text)), 8)
	return slices.Concat([]byte("\x10\xff\x10\xad"), encode[uint32](2), encode(uint64(32+len(body)), 32, uint64(len(images))), body)
}

func rdcObject(binaries ...[]byte) []byte {
	return hostFile(elf.ET_REL, progbits(".llvm.offloading", binaries...))
}

type testSection struct {
	name string
	kind elf.SectionType
	data []byte
}

func progbits(name string, data ...[]byte) testSection {
	return testSection{name, elf.SHT_PROGBITS, slices.Concat(data...)}
}

// elfFrame returns what comes before and after the contents of sections of the given sizes.
func elfFrame(header elf.Header64, sections []testSection, sizes []int) (head, foot []byte) {
	names := []byte("\x00.shstrtab\x00")
	table := []elf.Section64{{}}
	off := uint64(64)
	for i, s := range sections {
		table = append(table, elf.Section64{Name: uint32(len(names)), Type: uint32(s.kind), Off: off, Size: uint64(sizes[i])})
		names = append(names, s.name+"\x00"...)
		off += uint64(sizes[i])
	}
	table = append(table, elf.Section64{Name: 1, Type: uint32(elf.SHT_STRTAB), Off: off, Size: uint64(len(names))})
	copy(header.Ident[:], "\x7fELF\x02\x01\x01")
	header.Shoff, header.Shentsize = off+uint64(len(names)), 64
	if len(table) < int(elf.SHN_LORESERVE) {
		header.Shnum, header.Shstrndx = uint16(len(table)), uint16(len(table)-1)
	} else {
		table[0].Size, table[0].Link, header.Shstrndx = uint64(len(table)), uint32(len(table)-1), uint16(elf.SHN_XINDEX)
	}
	return encode(header), append(names, encode(table...)...)
}

func elfFile(header elf.Header64, sections ...testSection) []byte {
	var body []byte
	var sizes []int
	for _, s := range sections {
		body, sizes = append(body, s.data...), append(sizes, len(s.data))
	}
	head, foot := elfFrame(header, sections, sizes)
	return slices.Concat(head, body, foot)
}

func hostFile(kind elf.Type, sections ...testSection) []byte {
	return elfFile(elf.Header64{Type: uint16(kind), Machine: uint16(elf.EM_X86_64)}, sections...)
}

func library(bundles ...[]byte) []byte {
	return hostFile(elf.ET_DYN, progbits(".text", []byte("code")), progbits(".hip_fatbin", bundles...))
}

// deviceFile returns a code object of the given version; its metadata names target unless that is "".
func deviceFile(version byte, flags uint32, target string) []byte {
	metadata := "\x82\xaeamdhsa.kernels\x91\xadanother.key13"
	if id := "amdgcn-amd-amdhsa--" + target; len(id) > 31 {
		metadata += "\xadamdhsa.target" + string([]byte{0xd9, byte(len(id))}) + id
	} else if target != "" {
		metadata += "\xadamdhsa.target" + string([]byte{0xa0 | byte(len(id))}) + id
	}
	header := elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Flags: flags}
	header.Ident[elf.EI_ABIVERSION] = version - 2
	note := slices.Concat(encode(7, uint32(len(metadata)), 32), []byte("AMDGPU\x00\x00"+metadata))
	return elfFile(header, testSection{".note", elf.SHT_NOTE, pad(note, 4)})
}

type member struct {
	name string
	data []byte
}

func archiveOf(members ...member) []byte {
	b := []byte("!<arch>\n")
	for _, m := range members {
		b = fmt.Appendf(b, "%-16s%-12d%-6d%-6d%-8d%-10d`\n%s", m.name, 0, 0, 0, 644, len(m.data), m.data)
		if len(m.data)%2 == 1 {
			b = append(b, '\n')
		}
	}
	return b
}

func wheelOf(method uint16, members ...member) []byte {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for _, m := range members {
		must(must(w.CreateHeader(&zip.FileHeader{Name: m.name, Method: method})).Write(m.data))
	}
	must(0, w.Close())
	return buf.Bytes()
}
