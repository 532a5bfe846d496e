// Package codeobject reads offload bundles and the gfx90a code objects in them. The formats are
// those of LLVM's ClangOffloadBundler and AMDGPUUsage pages.
//
// It shares no code with rocm_config, so that a mistake in one is not repeated by its check.
package codeobject

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Processor is the one processor that is simulated.
const Processor = "gfx90a"

const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"
)

// ErrForOthers is returned for a bundle that only_targets has narrowed to other processors. Its entry for the host is then not empty.
var ErrForOthers = errors.New("the bundle is meant for other GPUs")

// Read returns the code object for Processor from a bundle, a compressed bundle or a bare code
// object. It needs no size, since HIP's calls give none.
func Read(r io.ReaderAt) (*Object, error) {
	var magic [4]byte
	if _, err := r.ReadAt(magic[:], 0); err != nil {
		return nil, fmt.Errorf("reading the magic number: %w", err)
	}
	switch string(magic[:]) {
	case elf.ELFMAG:
		return readObject(r)
	case compressedMagic:
		plain, err := decompress(r)
		if err != nil {
			return nil, fmt.Errorf("reading the compressed bundle: %w", err)
		}
		return readBundle(bytes.NewReader(plain))
	default:
		return readBundle(r)
	}
}

// from returns a reader of all that follows an offset.
func from(r io.ReaderAt, offset int64) io.Reader { return io.NewSectionReader(r, offset, 1<<62) }

func readBundle(r io.ReaderAt) (*Object, error) {
	table := from(r, 0)
	var header struct {
		Magic   [len(bundleMagic)]byte
		Entries uint64
	}
	if err := binary.Read(table, binary.LittleEndian, &header); err != nil || string(header.Magic[:]) != bundleMagic {
		return nil, errors.New("it is neither an offload bundle nor a code object")
	}
	var others []string
	isNarrowed := false
	for range header.Entries {
		var entry struct{ Offset, Size, IDLength int64 }
		var id strings.Builder
		err := binary.Read(table, binary.LittleEndian, &entry)
		if err == nil {
			_, err = io.CopyN(&id, table, entry.IDLength)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the bundle's table: %w", err)
		}
		if !strings.HasPrefix(id.String(), "hip") {
			isNarrowed = entry.Size > 0
			continue
		}
		// An ID is KIND-TRIPLE-PROCESSOR, and then any features, each after a colon.
		if withoutFeatures, _, _ := strings.Cut(id.String(), ":"); strings.HasSuffix(withoutFeatures, "-"+Processor) {
			return readObject(io.NewSectionReader(r, entry.Offset, entry.Size))
		}
		others = append(others, id.String())
	}
	if isNarrowed {
		return nil, ErrForOthers
	}
	return nil, fmt.Errorf("it has no code for %s, the only target that is simulated; its entries are %v", Processor, others)
}

func decompress(r io.ReaderAt) ([]byte, error) {
	stream := from(r, int64(len(compressedMagic)))
	var header struct{ Version, Method uint16 }
	if err := binary.Read(stream, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	var size, headerSize int64
	var err error
	switch header.Version {
	case 2:
		var sizes [2]uint32
		err = binary.Read(stream, binary.LittleEndian, &sizes)
		size, headerSize = int64(sizes[0]), 24
	case 3:
		err = binary.Read(stream, binary.LittleEndian, &size)
		headerSize = 32
	default:
		err = fmt.Errorf("its version is %d, and only 2 and 3 can be read", header.Version)
	}
	if err != nil {
		return nil, err
	}
	body := io.NewSectionReader(r, headerSize, size-headerSize)
	const methodZlib = 0
	if header.Method == methodZlib {
		plain, err := zlib.NewReader(body)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(plain)
	}
	plain, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	return io.ReadAll(plain)
}
