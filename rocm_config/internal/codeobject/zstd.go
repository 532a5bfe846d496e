package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

// smallWindowFrame is a zstd frame header that declares a 1 MiB window and
// nothing else. Clang's frames ask for a window as large as the whole bundle,
// which the decoder would allocate. The table fits in the first MiB, and no
// match there can reach further back, so it decodes the same under this header.
const smallWindowFrame = zstdMagic + "\x00\x50"

// A zstdFrame is what a frame's header says of its layout (RFC 8878, 3.1.1.1).
type zstdFrame struct {
	headerSize  int64
	hasChecksum bool
}

func readZstdFrame(r *io.SectionReader) (zstdFrame, error) {
	start, err := decodeAt[[5]byte](r, 0, "the zstd stream")
	if err != nil {
		return zstdFrame{}, err
	}
	if string(start[:4]) != zstdMagic {
		return zstdFrame{}, errors.New("the zstd stream does not start as one: the file is damaged")
	}
	descriptor := start[4]
	contentSize, dictionary, window := [...]int64{0, 2, 4, 8}[descriptor>>6], [...]int64{0, 1, 2, 4}[descriptor&3], int64(1)
	if singleSegment := descriptor&0x20 != 0; singleSegment {
		contentSize, window = max(contentSize, 1), 0
	}
	return zstdFrame{int64(len(start)) + window + dictionary + contentSize, descriptor&4 != 0}, nil
}

func (s *scanner) readZstd(h compressedHeader) ([]string, int64, error) {
	frame, err := readZstdFrame(h.body)
	if err != nil {
		return nil, 0, err
	}
	plain, err := unpackZstd(tail(h.body, frame.headerSize), h.rawSize)
	if err != nil {
		return nil, 0, reading("the zstd stream", err)
	}
	targets, _, err := s.readEntries(plain, h.rawSize)
	if err != nil || !h.openEnded {
		return targets, h.body.Size(), err
	}
	size, err := zstdFrameSize(h.body, frame)
	return targets, size, err
}

// unpackZstd decodes a frame's blocks with the standard library's decoder, which it offers only for
// compressed ELF sections; so they are dressed as one. The zstd packages do work at start-up, which
// every compile action would pay for.
func unpackZstd(blocks *io.SectionReader, rawSize uint64) (io.Reader, error) {
	var file struct {
		Header      elf.Header64
		Sections    [2]elf.Section64
		Compression elf.Chdr64
	}
	copy(file.Header.Ident[:], elf.ELFMAG+string([]byte{byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)}))
	file.Header.Version, file.Header.Shnum = uint32(elf.EV_CURRENT), uint16(len(file.Sections))
	file.Header.Shoff, file.Header.Shentsize = uint64(binary.Size(file.Header)), uint16(binary.Size(file.Sections[0]))
	file.Sections[1] = elf.Section64{
		Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_COMPRESSED),
		Off:  uint64(binary.Size(file) - binary.Size(file.Compression)),
		Size: uint64(binary.Size(file.Compression)+len(smallWindowFrame)) + uint64(blocks.Size()),
	}
	file.Compression = elf.Chdr64{Type: uint32(elf.COMPRESS_ZSTD), Size: rawSize}
	head, err := binary.Append(nil, binary.LittleEndian, file)
	if err != nil {
		return nil, err
	}
	dressed, err := elf.NewFile(joined{bytes.NewReader(append(head, smallWindowFrame...)), blocks})
	if err != nil {
		return nil, err
	}
	return dressed.Sections[1].Open(), nil
}

// joined is one run of bytes followed by another.
type joined struct {
	head *bytes.Reader
	rest io.ReaderAt
}

func (j joined) ReadAt(p []byte, offset int64) (int, error) {
	n, _ := j.head.ReadAt(p, offset) // it can only run out
	if n == len(p) {
		return n, nil
	}
	more, err := j.rest.ReadAt(p[n:], offset+int64(n)-j.head.Size())
	return n + more, err
}

// zstdFrameSize finds a frame's end from its block headers (RFC 8878, 3.1.1.2).
func zstdFrameSize(r *io.SectionReader, frame zstdFrame) (int64, error) {
	const (
		what     = "the zstd stream"
		runBlock = 1 // stores one byte, whatever size it stands for
	)
	end := uint64(frame.headerSize)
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
	if frame.hasChecksum {
		end += 4
	}
	_, err := slice(r, 0, end, what)
	return int64(end), err
}
