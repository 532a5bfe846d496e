package codeobject

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func scanBytes(b []byte) ([]Unit, error) { return Scan(bytes.NewReader(b), int64(len(b))) }

func uncompressed(targets ...string) Bundle { return Bundle{Targets: targets} }
func packed(targets ...string) Bundle       { return Bundle{Targets: targets, Compressed: true} }
func rdc(targets ...string) Bundle          { return Bundle{Targets: targets, Relocatable: true} }

func unit(member string, bundles ...Bundle) Unit { return Unit{member, bundles} }
func whole(bundles ...Bundle) []Unit             { return []Unit{unit("", bundles...)} }

type soundCase struct {
	name string
	file []byte
	want []Unit
}

func soundCases() []soundCase {
	a, b := bundleFor("gfx90a:xnack-", "gfx11-generic"), bundleFor("gfx942")
	wantA, wantB := uncompressed("gfx90a:xnack-", "gfx11-generic"), uncompressed("gfx942")
	wheelMembers := []member{
		{"pkg/", nil},
		{"pkg/__init__.py", []byte("import os\n")},
		{"pkg/ocml.bc", []byte("BC\xc0\xde")},
		{"pkg/cpu.so", hostFile(elf.ET_DYN)},
		{"pkg/libk.so", library(a)},
		{"pkg/libk.a", archiveOf(member{"k.o/", library(b)})},
		{"pkg/k.co", compress(3, methodZstd, b)},
	}
	wantWheel := []Unit{unit("pkg/libk.so", wantA), unit("pkg/libk.a(k.o)", wantB), unit("pkg/k.co", packed("gfx942"))}
	cases := []soundCase{
		{"bare bundle", a, whole(wantA)},
		{"padded bundles", library(pad(a, 8192), b, []byte{0}), whole(wantA, wantB)},
		{"adjacent bundles", library(a, b), whole(wantA, wantB)},
		{"hcc section", hostFile(elf.ET_EXEC, progbits(".kernel", bundleOf(hostID, "hcc-amdgcn-amd-amdhsa--gfx900"))), whole(uncompressed("gfx900"))},
		{"unrelated .kernel", hostFile(elf.ET_EXEC, progbits(".kernel", []byte("text"))), nil},
		{"host only", hostFile(elf.ET_EXEC, progbits(".rodata", a)), nil},
		{"bundle with no device", library(bundleFor()), nil},
		{"32-bit host", patch(hostFile(elf.ET_EXEC), elf.EI_CLASS, []byte{1}), nil},
		{"rdc object", hostFile(elf.ET_REL,
			progbits(bundleMagic+"hip-amdgcn-amd-amdhsa-gfx1030", []byte("BC")),
			progbits(bundleMagic+"hip-amdgcn-amd-amdhsa--gfx90a:xnack+", []byte("BC")),
			progbits(bundleMagic+hostID, []byte{0})), whole(rdc("gfx1030", "gfx90a:xnack+"))},
		{"new driver", hostFile(elf.ET_REL, progbits(".llvm.offloading",
			offloadImage("amdgcn-amd-amdhsa", "gfx11-generic"), offloadImage("nvptx64-nvidia-cuda", "sm_80"),
			offloadImage("amdgcn-amd-amdhsa", "gfx942"))), whole(rdc("gfx11-generic", "gfx942"))},
		{"offload binary version 2", rdcObject(offloadBinary(amd("gfx90a:xnack+"), image{"nvptx64-nvidia-cuda", "sm_80"}, amd("gfx1030"))),
			whole(rdc("gfx90a:xnack+", "gfx1030"))},
		{"offload binaries of both versions", rdcObject(offloadBinary(amd("gfx942")), offloadImage("amdgcn-amd-amdhsa", "gfx906"), offloadBinary(amd("gfx942"))),
			whole(rdc("gfx942", "gfx906"))},
		{"offload binary with metadata only", rdcObject(offloadBinary(image{})), nil},
		{"code object, short name", deviceFile(5, 0, "gfx9999"), whole(uncompressed("gfx9999"))},
		{"code object, long name", deviceFile(6, 0, "gfx942:sramecc+:xnack-"), whole(uncompressed("gfx942:sramecc+:xnack-"))},
		{"code object, flags only", deviceFile(4, 0xe3f, ""), whole(uncompressed("gfx90a:sramecc+:xnack-"))},
		{"code object, any setting", deviceFile(4, 0x53f, ""), whole(uncompressed("gfx90a"))},
		{"code object, version 3", deviceFile(3, 0x22f, ""), whole(uncompressed("gfx906:sramecc+"))},
		{"GNU archive", archiveOf(
			member{"/", []byte("odd")}, member{"//", []byte("other.o/\na_rather_long_name.o/\n")},
			member{"cpu.o/", hostFile(elf.ET_REL)}, member{"/9", library(a)}, member{"b.hipfb/", b}),
			[]Unit{unit("a_rather_long_name.o", wantA), unit("b.hipfb", wantB)}},
		{"BSD archive", archiveOf(member{"#1/8", slices.Concat([]byte("k k.o\x00\x00\x00"), library(a))}), []Unit{unit("k k.o", wantA)}},
		{"empty archive", archiveOf(), nil},
		{"stored wheel", wheelOf(zip.Store, wheelMembers...), wantWheel},
		{"deflated wheel", wheelOf(zip.Deflate, wheelMembers...), wantWheel},
		{"empty wheel", wheelOf(zip.Store), nil},
	}
	for version := uint16(1); version <= 3; version++ {
		for method, name := range []string{"zlib", "zstd"} {
			z := compress(version, uint16(method), a)
			wantZ := packed(wantA.Targets...)
			cases = append(cases, soundCase{fmt.Sprintf("%s version %d", name, version), library(z, pad(z, 512), b), whole(wantZ, wantZ, wantB)})
		}
	}
	return cases
}

func expectUnits(t *testing.T, file []byte, want []Unit) {
	t.Helper()
	got, err := scanBytes(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("units (-want +got):\n%s", diff)
	}
}

func TestScan(t *testing.T) {
	for _, c := range soundCases() {
		t.Run(c.name, func(t *testing.T) { expectUnits(t, c.file, c.want) })
	}
}

func TestMoreSectionsThanTheHeaderCanCount(t *testing.T) {
	sections := append(slices.Repeat([]testSection{progbits(".text")}, 70000), progbits(".hip_fatbin", bundleFor("gfx908")))
	expectUnits(t, hostFile(elf.ET_REL, sections...), whole(uncompressed("gfx908")))
}

func TestEntryTarget(t *testing.T) {
	for id, want := range map[string]string{
		"host-x86_64-unknown-linux":                       "",
		"openmp-nvptx64-nvidia-cuda--sm_70":               "",
		"hip-amdgcn-amd-amdhsa-gfx900":                    "gfx900",
		"hcc-amdgcn-amd-amdhsa-gfx900":                    "gfx900",
		"hcc-amdgcn--amdhsa-gfx803":                       "gfx803",
		"hip-amdgcn-amd-amdhsa-gfx10-3-generic":           "gfx10-3-generic",
		"hip-amdgcn-amd-amdhsa-unknown-gfx90a":            "gfx90a",
		"hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc-:xnack-": "gfx90a:sramecc-:xnack-",
		"hip-spirv64-amd-amdhsa--amdgcnspirv":             "amdgcnspirv",
		"hip-spirv64-amd-amdhsa":                          "amdgcnspirv",
	} {
		if got, err := entryTarget(id); got != want || err != nil {
			t.Errorf("entryTarget(%q) = %q, %v; want %q", id, got, err, want)
		}
	}
}
