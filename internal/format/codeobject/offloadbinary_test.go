package codeobject

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rules_rocm/internal/fixture"
)

// A relocatable link joins the sections of objects from any clangs, with padding between them.
func TestOffloadBinariesInAnyMixture(t *testing.T) {
	arch := rapid.SampledFrom([]string{"gfx906", "gfx90a:sramecc+:xnack-", "gfx10-3-generic", "gfx1201", "amdgcnspirv"})
	fixture.Check(t, func(t *rapid.T) {
		var section []byte
		var want []string
		for _, arches := range rapid.SliceOfN(rapid.SliceOfN(arch, 1, 6), 1, 4).Draw(t, "binaries") {
			var images []image
			var version1 []byte
			for _, name := range arches {
				images, version1 = append(images, amd(name)), append(version1, offloadImage("amdgcn-amd-amdhsa", name)...)
				if !slices.Contains(want, name) {
					want = append(want, name)
				}
			}
			binary := rapid.SampledFrom([][]byte{version1, offloadBinary(images...)}).Draw(t, "binary")
			section = slices.Concat(section, binary, make([]byte, 8*rapid.IntRange(0, 3).Draw(t, "padding")))
		}
		got, err := scanBytes(rdcObject(section))
		if diff := cmp.Diff(whole(rdc(want...)), got); err != nil || diff != "" {
			t.Fatalf("error %v, units (-want +got):\n%s", err, diff)
		}
	})
}

func TestOffloadEntriesWithoutATarget(t *testing.T) {
	metadataOnly := offloadBinary(amd("gfx906"), amd("gfx942"))
	metadataOnly[32+4] = 1 // OIF_Metadata, in the flags of the first entry
	for name, section := range map[string][]byte{
		"a metadata entry":          metadataOnly,
		"bitcode for any processor": offloadBinary(amd("generic"), amd("gfx942")),
	} {
		got, err := scanBytes(rdcObject(section))
		if diff := cmp.Diff(whole(rdc("gfx942")), got); err != nil || diff != "" {
			t.Errorf("%s: error %v, units (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestEveryTruncatedOffloadBinaryFails(t *testing.T) {
	binary := offloadBinary(amd("gfx90a"), amd("gfx942"))
	if _, err := scanBytes(rdcObject(binary)); err != nil {
		t.Fatal(err)
	}
	for n := 1; n < len(binary); n++ {
		if units, err := scanBytes(rdcObject(binary[:n])); err == nil {
			t.Fatalf("cut to %d of %d bytes, it gave %v and no error", n, len(binary), units)
		}
	}
}

// FuzzOffloadSection spends all its mutations on the section, and none on the ELF file around it.
func FuzzOffloadSection(f *testing.F) {
	f.Add(offloadImage("amdgcn-amd-amdhsa", "gfx942"))
	f.Add(offloadBinary(amd("gfx90a:xnack+"), amd("gfx1030")))
	f.Fuzz(func(t *testing.T, section []byte) { checkScan(t, rdcObject(section)) })
}
