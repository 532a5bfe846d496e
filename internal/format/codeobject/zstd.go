package codeobject

import (
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

// maxZstdWindow is four times the window of zstd's highest level, and of the long-distance matching that clang asks for.
const maxZstdWindow = 512 << 20

// smallWindowFrame is a zstd frame header that declares a 1 MiB window and
// nothing else. Clang's frames ask for a window as large as the whole bundle,
// which the decoder would allocate. The table fits in the first MiB, and no
// match there can reach further back, so it decodes the same under this header.
const smallWindowFrame = zstdMagic + "\x00\x50"

func readZstdHeader(r *io.SectionReader) (zstd.Header, error) {
	const what = "the zstd stream"
	var header zstd.Header
	start, err := readAll(io.NewSectionReader(r, 0, min(r.Size(), zstd.HeaderMaxSize)), zstd.HeaderMaxSize, what)
	if err != nil {
		return header, err
	}
	if err = header.Decode(start); err == nil && header.Skippable {
		err = zstd.ErrMagicMismatch
	}
	return header, wrapRead(what, err)
}

func (s *scanner) readZstd(h compressedHeader) (codeTable, int64, error) {
	frame, err := readZstdHeader(h.body)
	if err != nil {
		return nil, 0, err
	}
	if s.tableDecoder == nil {
		s.tableDecoder, err = newZstdDecoder(nil)
	}
	if err == nil {
		err = s.tableDecoder.Reset(io.MultiReader(strings.NewReader(smallWindowFrame), tail(h.body, int64(frame.HeaderSize))))
	}
	if err != nil {
		return nil, 0, wrapRead("the zstd stream", err)
	}
	table, _, err := s.readEntries(s.tableDecoder, h.rawSize)
	if err != nil || !h.openEnded {
		return table, h.body.Size(), err
	}
	size, err := zstdFrameSize(h.body, frame)
	return table, size, err
}

// newZstdDecoder returns a decoder that buffers as many bytes as the frame's window needs. It starts no
// goroutine, so it does not have to be closed.
func newZstdDecoder(stream io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

// zstdFrameSize finds a frame's end from its block headers (RFC 8878, 3.1.1.2).
func zstdFrameSize(r *io.SectionReader, frame zstd.Header) (int64, error) {
	const (
		what     = "the zstd stream"
		runBlock = 1 // stores one byte, whatever size it stands for
	)
	end := uint64(frame.HeaderSize)
	for last := false; !last; {
		b, err := decodeAt[[3]byte](r, end, what)
		if err != nil {
			return 0, err
		}
		header := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16
		last = header&1 != 0
		size := header >> 3
		if header>>1&3 == runBlock {
			size = 1
		}
		if size == 0 && !last {
			return 0, fmt.Errorf("%s runs into padding: %w", what, errTruncated)
		}
		end += uint64(len(b)) + size
	}
	if frame.HasCheckSum {
		end += 4
	}
	_, err := subrange(r, 0, end, what)
	return int64(end), err
}
