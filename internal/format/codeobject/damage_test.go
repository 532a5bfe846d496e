package codeobject

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUnknownFormat(t *testing.T) {
	for _, file := range []string{"", "\x7f", "#!/bin/sh\n", "BC\xc0\xde"} {
		if _, err := scanBytes([]byte(file)); !errors.Is(err, ErrUnknownFormat) {
			t.Errorf("Scan(%q): %v, want ErrUnknownFormat", file, err)
		}
	}
}

func TestDamagedInput(t *testing.T) {
	bundle := bundleFor("gfx90a")
	z := compress(3, methodZstd, bundle)
	huge := encode(^uint64(0))
	two := offloadBinary(amd("gfx90a"), amd("gfx942"))
	wheel := wheelOf(zip.Deflate, member{"k.so", library(bundle)})
	for _, c := range []struct {
		name, want string
		file       []byte
	}{
		{"entry count", "claims 18446744073709551615 entries", patch(bundle, 24, huge)},
		{"entry offset wraps", "truncated", patch(bundle, 32, huge)},
		{"ID length", "entry ID claims", patch(bundle, 48, huge)},
		{"escape in ID", `\x1b`, bundleFor("gfx90a\x1b[2J")},
		{"no processor", "names no processor", bundleOf("hip-amdgcn-amd-amdhsa-")},
		{"junk after a bundle", "no bundle starts here", library(bundle, bytes.Repeat([]byte("junk"), 10))},
		{"newer header", "has version 4", patch(z, 4, encode[uint16](4))},
		{"newer method", "method 7 is unknown", patch(z, 6, encode[uint16](7))},
		{"no size", "shorter than its header", patch(z, 8, encode[uint64](0))},
		{"raw size too small", "truncated", patch(z, 16, encode[uint64](40))},
		{"not zstd", "zstd stream", patch(z, 32, []byte("nope"))},
		{"debug file", "has no contents", hostFile(elf.ET_DYN, testSection{name: ".hip_fatbin", kind: elf.SHT_NOBITS})},
		{"no section table", "stripped", patch(library(bundle), 40, encode[uint64](0))},
		{"unknown processor", "0xfe is unknown", deviceFile(3, 0xfe, "")},
		{"newer image", "has version 9", hostFile(elf.ET_REL,
			progbits(".llvm.offloading", patch(offloadImage("amdgcn-amd-amdhsa", "gfx942"), 4, []byte{9})))},
		{"no images", "claims 0 images", rdcObject(patch(two, 24, encode[uint64](0)))},
		{"image count wraps", "claims 2305843009213693953 images", rdcObject(patch(two, 24, encode[uint64](1<<61+1)))},
		{"image table outside", "table of images needs", rdcObject(patch(two, 16, huge))},
		{"image outside", "the image needs", rdcObject(patch(two, 32+40+32, huge))},
		{"string count", "string table claims", rdcObject(patch(two, 32+16, huge))},
		{"value outside", "string table needs", rdcObject(patch(two, 112+16, huge))},
		{"shared string tables", "string table claims", rdcObject(patch(
			offloadBinary(slices.Repeat([]image{{}}, 9)...), 32, bytes.Repeat(encode[uint64](0, 32+9*40, 18, 0, 0), 9)))},
		{"image without a processor", "names no processor", rdcObject(offloadBinary(amd("")))},
		{"thin archive", "give the objects themselves", []byte("!<thin>\n")},
		{"LTO member", `member "k.o": LLVM bitcode`, archiveOf(member{"k.o/", []byte("BC\xc0\xde")})},
		{"long name", "outside the table of names", archiveOf(member{"/5", bundle})},
		{"wheel checksum", "checksum", patch(wheel, bytes.Index(wheel, []byte("PK\x07\x08"))+4, []byte("bad!"))},
		{"endless failures", "remaining members were not read", archiveOf(slices.Repeat([]member{{"k.o/", []byte("\x7fELF")}}, 99)...)},
		{"endless entries", "more code objects", bytes.Repeat(compress(2, methodZstd, bundleOf(slices.Repeat([]string{hostID}, 2048)...)), 257)},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := scanBytes(c.file)
			if err == nil || errors.Is(err, ErrUnknownFormat) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got error %v, want one with %q", err, c.want)
			}
		})
	}
}

func TestEveryTruncationFails(t *testing.T) {
	bundle := bundleFor("gfx90a", "gfx942")
	files := [][]byte{bundle, library(bundle), deviceFile(5, 0, "gfx942"), wheelOf(zip.Deflate, member{"k", bundle})}
	for version := uint16(1); version <= 3; version++ {
		files = append(files, compress(version, methodZlib, bundle), compress(version, methodZstd, bundle))
	}
	for i, file := range files {
		for n := range file {
			if units, err := scanBytes(file[:n]); err == nil {
				t.Fatalf("file %d cut to %d of %d bytes gave %v and no error", i, n, len(file), units)
			}
		}
	}
}

func TestBadMemberDoesNotHideTheOthers(t *testing.T) {
	good := library(bundleFor("gfx942"))
	got, err := scanBytes(wheelOf(zip.Deflate, member{"bad.so", good[:100]}, member{"good.so", good}))
	if !errors.Is(err, errTruncated) || !strings.Contains(err.Error(), `"bad.so"`) {
		t.Errorf("got error %v, want bad.so reported as truncated", err)
	}
	if diff := cmp.Diff([]Unit{unit("good.so", uncompressed("gfx942"))}, got); diff != "" {
		t.Errorf("units (-want +got):\n%s", diff)
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range soundCases() {
		f.Add(c.file)
	}
	f.Add(library(compress(3, methodZstd, bundleWith(map[string][]byte{"gfx90a": linkedObject(metadataOf("k"))}))))
	f.Fuzz(checkScan)
}

// checkScan checks what must hold of the result for any input.
func checkScan(t *testing.T, file []byte) {
	t.Helper()
	_, _ = visitBytes(file) // it must end, and not crash
	units, err := scanBytes(file)
	for _, u := range units {
		if len(u.Bundles) == 0 {
			t.Errorf("unit %q has no bundle", u.Member)
		}
		for _, b := range u.Bundles {
			if len(b.Targets) == 0 || slices.Contains(b.Targets, "") || !printable(strings.Join(b.Targets, "")) {
				t.Errorf("bad targets %q", b.Targets)
			}
		}
	}
	if errors.Is(err, ErrUnknownFormat) && len(units) > 0 {
		t.Errorf("a file of unknown format has units %v", units)
	}
}
