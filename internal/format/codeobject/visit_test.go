package codeobject

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmihailenco/msgpack/v5"
)

// A recorder notes what it is told as lines, and wants every target but gfx803.
type recorder struct {
	lines   []string
	kernels []Kernel
}

func (*recorder) Wants(target string) bool { return target != "gfx803" }

func (r *recorder) Kernel(at Location, k Kernel) error {
	r.lines, r.kernels = append(r.lines, fmt.Sprint(at.Member, " ", at.Target, " ", k.Symbol)), append(r.kernels, k)
	return nil
}

func (r *recorder) Skipped(at Location, why SkipReason) {
	r.lines = append(r.lines, fmt.Sprint(at.Member, " ", at.Target, " ", []string{"(bitcode)", "(SPIR-V)", "(pack)", "(no metadata)"}[why]))
}

func visitBytes(file []byte) (*recorder, error) {
	r := new(recorder)
	return r, Visit(bytes.NewReader(file), int64(len(file)), r)
}

func text(s string) []byte {
	b, err := msgpack.Marshal(s)
	must(0, err)
	return b
}

// metadataOf describes kernels that have only a name and an argument.
func metadataOf(symbols ...string) []byte {
	b := slices.Concat([]byte{0x82}, text("amdhsa.version"), []byte{0x92, 1, 2}, text("amdhsa.kernels"), []byte{0x90 | byte(len(symbols))})
	for _, symbol := range symbols {
		b = slices.Concat(b, []byte{0x82}, text(".args"), []byte{0x91, 0x81}, text(".name"), text("argument"), text(".name"), text(symbol))
	}
	return b
}

func notesOf(metadata ...[]byte) []byte {
	// The second note has the type of NT_AMDGPU_METADATA, but another owner.
	notes := slices.Concat(encode[uint32](4, 3, 3), []byte("GNU\x00id!\x00"), encode[uint32](7, 4, 32), []byte("VENDOR\x00\x00text"))
	for _, m := range metadata {
		notes = slices.Concat(notes, encode(7, uint32(len(m)), 32), []byte("AMDGPU\x00\x00"), pad(m, 4))
	}
	return notes
}

// linkedObject returns a code object for gfx90a with program headers, and no sections.
func linkedObject(metadata ...[]byte) []byte {
	notes := notesOf(metadata...)
	header := elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Flags: 0x3f, Phoff: 64, Phentsize: 56, Phnum: 2}
	copy(header.Ident[:], "\x7fELF\x02\x01\x01")
	return slices.Concat(encode(header), encode(elf.Prog64{Type: uint32(elf.PT_LOAD)}, elf.Prog64{Type: uint32(elf.PT_NOTE), Off: 176, Filesz: uint64(len(notes))}), notes)
}

// bundleWith lays the code out in the opposite order of its table.
func bundleWith(code map[string][]byte) []byte {
	const tableSize = 1024
	var table, body []byte
	for _, target := range slices.Sorted(maps.Keys(code)) {
		id := entryIDs(target)[1]
		table = slices.Concat(encode(uint64(tableSize+len(body)), uint64(len(code[target])), uint64(len(id))), []byte(id), table)
		body = append(body, code[target]...)
	}
	return append(pad(slices.Concat([]byte("__CLANG_OFFLOAD_BUNDLE__"), encode(uint64(len(code))), table), tableSize), body...)
}

func TestVisitReadsEveryContainer(t *testing.T) {
	object := linkedObject(metadataOf("a"))
	bundle := bundleWith(map[string][]byte{"gfx803": []byte("not wanted"), "gfx90a": object, "gfx942": linkedObject(metadataOf("b"), metadataOf("c"))})
	in := func(member string) []string {
		return []string{member + " gfx90a a", member + " gfx942 b", member + " gfx942 c"}
	}
	type visitCase struct {
		name string
		file []byte
		want []string
	}
	cases := []visitCase{
		{"code object", object, []string{" gfx90a a"}},
		{"unlinked code object", elfFile(elf.Header64{Type: uint16(elf.ET_REL), Machine: uint16(elf.EM_AMDGPU), Flags: 0x3f},
			testSection{".note", elf.SHT_NOTE, notesOf(metadataOf("a"))}), []string{" gfx90a a"}},
		{"bundle", bundle, in("")},
		{"wheel", wheelOf(zip.Deflate, member{"k.a", archiveOf(member{"k.o/", library(bundle)})}, member{"k.co", bundle}), append(in("k.a(k.o)"), in("k.co")...)},
		{"no kernels", linkedObject(metadataOf()), nil},
		{"no metadata", linkedObject(), []string{" gfx90a (no metadata)"}},
		{"SPIR-V", bundleWith(map[string][]byte{"amdgcnspirv": []byte("\x03\x02\x23\x07")}), []string{" amdgcnspirv (SPIR-V)"}},
		{"rdc", hostFile(elf.ET_REL, progbits(bundleMagic+entryIDs("gfx90a")[1], []byte("BC\xc0\xde"))), []string{" gfx90a (bitcode)"}},
		{"rdc of the new driver", rdcObject(offloadBinary(amd("gfx90a"))), []string{" gfx90a (bitcode)"}},
		{"split library", hostFile(elf.ET_DYN, progbits(".rocm_kpack_ref", []byte{0x81}, text("kpack_search_paths"), []byte{0x91}, text("a.kpack"))), []string{"  (pack)"}},
	}
	for version := uint16(1); version <= 3; version++ {
		for _, method := range []uint16{methodZlib, methodZstd} {
			z := compress(version, method, bundle)
			cases = append(cases, visitCase{fmt.Sprint("compressed ", version, method), library(z, z), append(in(""), in("")...)})
		}
	}
	for _, c := range cases {
		got, err := visitBytes(c.file)
		if diff := cmp.Diff(c.want, got.lines); diff != "" || err != nil {
			t.Errorf("%s: error %v, kernels (-want +got):\n%s", c.name, err, diff)
		}
	}
}

// The second code object repeats bytes from further back than the window in which a table is read.
func TestVisitFollowsFarMatchesInAWheel(t *testing.T) {
	noise := make([]byte, 3*lookBehind)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	object := append(linkedObject(metadataOf(fmt.Sprintf("%x", noise[:500]))), noise...)
	z := compress(1, methodZstd, bundleWith(map[string][]byte{"gfx90a": object, "gfx942": object}))
	got, err := visitBytes(wheelOf(zip.Deflate, member{"k.so", library(slices.Repeat([][]byte{z}, maxCursors+1)...)}))
	if len(got.kernels) != 2*(maxCursors+1) || err != nil {
		t.Errorf("got %d kernels and error %v", len(got.kernels), err)
	}
}

func TestVisitReadsEveryField(t *testing.T) {
	fields := slices.Concat(text(".name"), text("k"), text(".uses_dynamic_stack"), []byte{0xc3}, text(".workgroup_processor_mode"), []byte{0xc2})
	for i, key := range []string{
		".vgpr_count", ".agpr_count", ".sgpr_count", ".vgpr_spill_count", ".sgpr_spill_count",
		".group_segment_fixed_size", ".private_segment_fixed_size", ".wavefront_size", ".max_flat_workgroup_size",
	} {
		fields = slices.Concat(fields, text(key), []byte{byte(i + 1)})
	}
	got, err := visitBytes(linkedObject(slices.Concat([]byte{0x81}, text("amdhsa.kernels"), []byte{0x91, 0x8c}, fields)))
	want := []Kernel{{
		Symbol: "k", VGPRs: 1, AGPRs: 2, SGPRs: 3, VGPRSpills: 4, SGPRSpills: 5, LDS: 6, Scratch: 7,
		WavefrontSize: 8, MaxBlockSize: 9, DynamicStack: true, CUMode: true,
	}}
	if diff := cmp.Diff(want, got.kernels); diff != "" || err != nil {
		t.Errorf("error %v, kernels (-want +got):\n%s", err, diff)
	}
}

func TestVisitRefusesDamage(t *testing.T) {
	kernel := func(fields ...[]byte) []byte {
		return linkedObject(slices.Concat([]byte{0x81}, text("amdhsa.kernels"), []byte{0x91, 0x81}, slices.Concat(fields...)))
	}
	object := linkedObject(metadataOf("a"))
	two := bundleWith(map[string][]byte{"gfx90a": object, "gfx942": object})
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"has no name", kernel(text(".vgpr_count"), []byte{1})},
		{"a name of 4294967295 bytes", kernel(text(".name"), []byte("\xdb\xff\xff\xff\xff"))},
		{"a count of", kernel(text(".vgpr_count"), []byte{0xff})},
		{"ends early", kernel(text(".args"), bytes.Repeat([]byte{0x91}, 1<<20))},
		{"a note needs", patch(object, 176+20+4, []byte{0xff, 0xff})},
		{"code objects overlap", patch(two, 32, encode[uint64](1024))},
		{"gfx90a: it is neither", bundleFor("gfx90a")},
	} {
		if _, err := visitBytes(c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want one with %q", err, c.want)
		}
	}
}
