package codeobject

import (
	"debug/elf"
	"errors"
	"io"
	"strings"

	"rules_rocm/internal/format/binfmt"
)

type format int

const (
	formatUnknown format = iota
	formatELF
	formatBundle
	formatArchive
	formatThinArchive
	formatZip
	formatBitcode
)

// sniff tells a file's format from its first bytes.
func sniff(r io.ReaderAt) (format, error) {
	var buf [len(bundleMagic)]byte
	n, err := r.ReadAt(buf[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return formatUnknown, err
	}
	switch head := string(buf[:n]); {
	case strings.HasPrefix(head, elf.ELFMAG):
		return formatELF, nil
	case head == bundleMagic, strings.HasPrefix(head, compressedMagic):
		return formatBundle, nil
	case strings.HasPrefix(head, archiveMagic):
		return formatArchive, nil
	case strings.HasPrefix(head, "!<thin>\n"):
		return formatThinArchive, nil
	case strings.HasPrefix(head, "PK\x03\x04"), strings.HasPrefix(head, "PK\x05\x06"):
		return formatZip, nil
	case strings.HasPrefix(head, binfmt.BitcodeMagic):
		return formatBitcode, nil
	}
	return formatUnknown, nil
}
