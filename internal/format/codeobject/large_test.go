package codeobject

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type countingReader struct {
	io.ReaderAt
	read int64
}

func (c *countingReader) ReadAt(p []byte, off int64) (int, error) {
	c.read += int64(len(p))
	return c.ReaderAt.ReadAt(p, off)
}

// expectCheapScan checks the units, and that no more than maxRead bytes are read and 32 MiB allocated.
func expectCheapScan(t *testing.T, r io.ReaderAt, size, maxRead int64, want []Unit) {
	t.Helper()
	counter := &countingReader{ReaderAt: r}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := Scan(counter, size)
	runtime.ReadMemStats(&after)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("units (-want +got):\n%s", diff)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 32<<20 {
		t.Errorf("allocated %d bytes", allocated)
	}
	if counter.read > maxRead {
		t.Errorf("read %d bytes of %d, want at most %d", counter.read, size, maxRead)
	}
}

// sparseLibrary writes a library of count bundles whose code is holes.
func sparseLibrary(t *testing.T, count, codeSize int) (*os.File, int64) {
	t.Helper()
	ids := entryIDs("gfx942")
	table := bundleTable(codeSize, ids...)
	stride := len(table) + len(ids)*codeSize + 1000
	head, foot := elfFrame(elf.Header64{Type: uint16(elf.ET_DYN)}, []testSection{progbits(".hip_fatbin")}, []int{count * stride})
	file := must(os.Create(filepath.Join(t.TempDir(), "lib.so")))
	t.Cleanup(func() { must(0, file.Close()) })
	must(file.Write(head))
	for i := range count {
		must(file.WriteAt(table, int64(len(head)+i*stride)))
	}
	must(file.WriteAt(foot, int64(len(head)+count*stride)))
	return file, must(file.Stat()).Size()
}

func TestLibraryOfFiveGigabytes(t *testing.T) {
	file, size := sparseLibrary(t, 40, 64<<20)
	expectCheapScan(t, file, size, 1<<20, whole(slices.Repeat([]Bundle{uncompressed("gfx942")}, 40)...))
}

func TestLargeLibraryInAWheel(t *testing.T) {
	file, size := sparseLibrary(t, 8, 4<<20)
	var wheel bytes.Buffer
	w := zip.NewWriter(&wheel)
	must(io.Copy(must(w.Create("lib.so")), io.NewSectionReader(file, 0, size)))
	must(0, w.Close())
	want := []Unit{unit("lib.so", slices.Repeat([]Bundle{uncompressed("gfx942")}, 8)...)}
	expectCheapScan(t, bytes.NewReader(wheel.Bytes()), int64(wheel.Len()), 3*int64(wheel.Len()), want)
}

func TestArchiveInAWheelIsNotUnpackedOncePerMember(t *testing.T) {
	object := hostFile(elf.ET_REL, progbits(".hip_fatbin", bundleFor("gfx942")), progbits(".bulk", make([]byte, 3*lookBehind)))
	var members []member
	var want []Unit
	for i := range maxCursors + 2 {
		members = append(members, member{fmt.Sprintf("%d.o/", i), object})
		want = append(want, unit(fmt.Sprintf("k.a(%d.o)", i), uncompressed("gfx942")))
	}
	wheel := wheelOf(zip.Deflate, member{"k.a", archiveOf(members...)})
	expectCheapScan(t, bytes.NewReader(wheel), int64(len(wheel)), 3*int64(len(wheel)), want)
}

func TestLargeZstdWindowIsNotAllocated(t *testing.T) {
	const codeSize = 20 << 20
	bundle := append(bundleTable(codeSize, entryIDs("gfx942")...), make([]byte, 2*codeSize)...)
	z := compress(1, methodZstd, bundle)
	file := slices.Concat(z, z)
	expectCheapScan(t, bytes.NewReader(file), int64(len(file)), 1<<20, whole(packed("gfx942"), packed("gfx942")))
}
