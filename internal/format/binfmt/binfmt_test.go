package binfmt

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Beginnings of bitcode files, as clang 15 and clang 19 write them.
const (
	llvm15 = "\x42\x43\xc0\xde\x35\x14\x00\x00\x05\x00\x00\x00\x62\x0c\x30\x24\x4a\x59\xbe\x66\x9d\xfb\xb4\xaf\x0b\x51\x80\x4c\x01\x00\x00\x00"
	llvm19 = "\x42\x43\xc0\xde\x35\x14\x00\x00\x05\x00\x00\x00\x62\x0c\x30\x24\x4a\x59\xbe\x66\xdd\xfb\xb5\xbf\x0b\x51\x80\x4c\x01\x00\x00\x00"
)

func TestProducer(t *testing.T) {
	for prefix, want := range map[string]string{
		llvm15: "LLVM15.0.6", llvm19: "LLVM19.1.7", llvm19[:20]: "", "BC\xc0\xde": "", "": "", "\x7fELF" + llvm19[4:]: "",
	} {
		if got := Producer([]byte(prefix)); got != want {
			t.Errorf("Producer(%q) = %q, want %q", prefix, got, want)
		}
	}
}

// sharedObject returns an ELF file that has only a dynamic section and its strings.
func sharedObject(tb testing.TB) []byte {
	tb.Helper()
	const names = "\x00libamdhip64.so.6\x00libamd_comgr.so.2\x00$ORIGIN:$ORIGIN/sysdeps\x00"
	type layout struct {
		Header   elf.Header64
		Sections [3]elf.Section64
		Dynamic  [3]elf.Dyn64
	}
	entry := func(tag elf.DynTag, text string) elf.Dyn64 {
		return elf.Dyn64{Tag: int64(tag), Val: uint64(strings.Index(names, text))}
	}
	file := layout{
		Header:  elf.Header64{Type: uint16(elf.ET_DYN), Version: 1, Shoff: 64, Shentsize: 64, Shnum: 3},
		Dynamic: [3]elf.Dyn64{entry(elf.DT_SONAME, "libamdhip"), entry(elf.DT_NEEDED, "libamd_"), entry(elf.DT_RUNPATH, "$")},
	}
	copy(file.Header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	end, dynamic := uint64(binary.Size(file)), uint64(binary.Size(file.Dynamic))
	file.Sections[1] = elf.Section64{Type: uint32(elf.SHT_DYNAMIC), Off: end - dynamic, Size: dynamic, Link: 2}
	file.Sections[2] = elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: end, Size: uint64(len(names))}
	data, err := binary.Append(nil, binary.LittleEndian, file)
	if err != nil {
		tb.Fatal(err)
	}
	return append(data, names...)
}

func TestReadLibrary(t *testing.T) {
	data := sharedObject(t)
	got, err := ReadLibrary(bytes.NewReader(data))
	want := Library{Soname: "libamdhip64.so.6", Needed: []string{"libamd_comgr.so.2"}, RunPath: []string{"$ORIGIN", "$ORIGIN/sysdeps"}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	for size := range data {
		if got, err := ReadLibrary(bytes.NewReader(data[:size])); err == nil {
			t.Fatalf("the first %d bytes gave %v", size, got)
		}
	}
}

// loaderCache returns a cache that has libz.so.1 as a glibc-hwcaps entry, a legacy hwcap entry and a plain one.
func loaderCache() []byte {
	const names = "libz.so.1\x00/lib/v3/libz.so.1\x00/lib/libz.so.1\x00"
	order, start := binary.LittleEndian, uint32(cacheHeaderSize+3*cacheEntrySize)
	data := append(order.AppendUint32([]byte(cacheMagic), 3), make([]byte, 24)...)
	for _, entry := range [][6]uint32{{0, start, start + 10, 0, 0, 1 << 30}, {0, start, start + 10, 0, 2, 0}, {0, start, start + 28}} {
		for _, field := range entry {
			data = order.AppendUint32(data, field)
		}
	}
	return append(data, names...)
}

func TestReadLoaderCache(t *testing.T) {
	data := loaderCache()
	older := append([]byte(olderMagic+"\x00\x01\x00\x00\x00"), make([]byte, 16)...)
	for _, file := range [][]byte{data, append(older, data...)} {
		got, err := ReadLoaderCache(file)
		if diff := cmp.Diff(LoaderCache{"libz.so.1": {"/lib/v3/libz.so.1", "/lib/libz.so.1"}}, got); diff != "" || err != nil {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
	for size := range data {
		if got, err := ReadLoaderCache(data[:size]); err == nil {
			t.Fatalf("the first %d bytes gave %v", size, got)
		}
	}
}

func FuzzReadLoaderCache(f *testing.F) {
	f.Add(loaderCache())
	f.Fuzz(func(t *testing.T, data []byte) {
		cache, _ := ReadLoaderCache(data)
		for name, files := range cache {
			if !bytes.Contains(data, []byte(name+"\x00")) || !bytes.Contains(data, []byte(files[0]+"\x00")) {
				t.Errorf("%q and %q are not both in the file", name, files[0])
			}
		}
	})
}

func FuzzProducer(f *testing.F) {
	f.Add([]byte(llvm19))
	f.Fuzz(func(t *testing.T, prefix []byte) {
		if name := Producer(prefix); len(name) > ProducerPrefix {
			t.Errorf("a name of %d bytes", len(name))
		}
	})
}

func FuzzReadLibrary(f *testing.F) {
	f.Add(sharedObject(f))
	if program, err := os.ReadFile("/bin/true"); err == nil { // it has program headers and symbol versions
		f.Add(program)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if lib, err := ReadLibrary(bytes.NewReader(data)); err == nil && !bytes.Contains(data, []byte(lib.Soname)) {
			t.Errorf("the soname %q is not in the file", lib.Soname)
		}
	})
}

func FuzzBitcodeAttaches(f *testing.F) {
	f.Add([]byte(BitcodeMagic + "\x21\x0c\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(_ *testing.T, data []byte) { BitcodeAttaches(data, "srcloc") })
}
