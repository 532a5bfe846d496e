package codeobject

import (
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math"
)

const compressedMagic = "CCOB"

// The values of llvm::compression::Format.
const (
	methodZlib = 0
	methodZstd = 1
)

// A compressedHeader holds the fields of a compressed bundle's header, whichever of its three versions it
// has.
type compressedHeader struct {
	method  uint16
	rawSize uint64
	size    int64             // of the header itself
	body    *io.SectionReader // the compressed stream
	// openEnded is set for version 1, which records no size: body runs on to
	// the end of the input, and only the stream knows where it stops.
	openEnded bool
}

func readCompressedHeader(r *io.SectionReader) (compressedHeader, error) {
	const what = "the compressed bundle's header"
	common, err := decodeAt[struct{ Version, Method uint16 }](r, 4, what)
	if err != nil {
		return compressedHeader{}, err
	}
	h := compressedHeader{method: common.Method}
	total := uint64(r.Size())
	// Each version ends with an 8-byte hash of the uncompressed bundle.
	switch common.Version {
	case 1:
		var raw uint32
		raw, err = decodeAt[uint32](r, 8, what)
		h.size, h.rawSize, h.openEnded = 20, uint64(raw), true
	case 2:
		var sizes [2]uint32
		sizes, err = decodeAt[[2]uint32](r, 8, what)
		h.size, total, h.rawSize = 24, uint64(sizes[0]), uint64(sizes[1])
	case 3:
		var sizes [2]uint64
		sizes, err = decodeAt[[2]uint64](r, 8, what)
		h.size, total, h.rawSize = 32, sizes[0], sizes[1]
	default:
		err = fmt.Errorf("%w: the compressed bundle has version %d, and they read 1 to 3", ErrNewerFormat, common.Version)
	}
	if err != nil {
		return h, err
	}
	if total < uint64(h.size) {
		return h, fmt.Errorf("a compressed bundle of %d bytes is shorter than its header: %w", total, errTruncated)
	}
	h.body, err = subrange(r, uint64(h.size), total-uint64(h.size), "the compressed bundle")
	return h, err
}

// readCompressed reads the compressed bundle that r starts with, and returns its size. Of a large file
// it decompresses only the tables, unless the kernels are wanted or the size is not recorded.
func (s *scanner) readCompressed(r *io.SectionReader) (Bundle, int64, error) {
	h, err := readCompressedHeader(r)
	if err != nil {
		return Bundle{}, 0, err
	}
	var table codeTable
	var bodySize int64
	var decompress func(io.Reader) (io.Reader, error)
	switch h.method {
	case methodZlib:
		table, bodySize, err = s.readZlib(h)
		decompress = func(body io.Reader) (io.Reader, error) { return zlib.NewReader(body) }
	case methodZstd:
		table, bodySize, err = s.readZstd(h)
		decompress = func(body io.Reader) (io.Reader, error) { return newZstdDecoder(body) }
	default:
		err = fmt.Errorf("compression method %d is unknown; zlib and zstd can be read", h.method)
	}
	if err != nil {
		return Bundle{}, 0, err
	}
	stream := &streamReader{open: func() (io.Reader, error) { return decompress(io.NewSectionReader(h.body, 0, bodySize)) }}
	uncompressed := io.NewSectionReader(stream, 0, int64(min(h.rawSize, math.MaxInt64)))
	bundle := Bundle{Targets: table.targets(), Compressed: true}
	s.uncompressed += min(h.rawSize, maxLabelCheck+1)
	if s.uncompressed <= maxLabelCheck && s.visitor == nil {
		bundle.Mislabels = mislabels(uncompressed, table)
	}
	return bundle, h.size + bodySize, s.visitBundle(uncompressed, table)
}

func (s *scanner) readZlib(h compressedHeader) (codeTable, int64, error) {
	const what = "the zlib stream"
	// Given a bufio.Reader, zlib takes no byte beyond the stream's end.
	in := bufio.NewReader(h.body)
	uncompressed, err := zlib.NewReader(in)
	if err != nil {
		return nil, 0, wrapRead(what, err)
	}
	table, _, err := s.readEntries(uncompressed, h.rawSize)
	if err != nil || !h.openEnded {
		return table, h.body.Size(), err
	}
	rest, err := io.Copy(io.Discard, io.LimitReader(uncompressed, int64(h.rawSize)))
	if err != nil {
		return nil, 0, wrapRead(what, err)
	}
	if rest == int64(h.rawSize) {
		return nil, 0, errors.New("the zlib stream is longer than its header says: the file is damaged")
	}
	taken, err := h.body.Seek(0, io.SeekCurrent)
	return table, taken - int64(in.Buffered()), err
}
