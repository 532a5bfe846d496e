package codeobject

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

const (
	bundleMagic = "__CLANG_OFFLOAD_BUNDLE__"
	// maxBundleEntries is far above the number of target IDs that exist.
	maxBundleEntries = 2048
)

type bundleHeader struct {
	Magic   [len(bundleMagic)]byte
	Entries uint64
}

// A bundleEntry is followed by its ID. Offset counts from the bundle's start.
type bundleEntry struct {
	Offset, Size, IDLength uint64
}

const (
	bundleHeaderSize = 32
	bundleEntrySize  = 24
)

// readBundles reads concatenated bundles, which is what a linker makes of its inputs' .hip_fatbin sections.
// It goes from each bundle to that bundle's end, because a search for the magic string could also match
// device code.
func (s *scanner) readBundles(r *io.SectionReader) ([]Bundle, error) {
	var bundles []Bundle
	err := eachPadded(r, "bundle", func(rest *io.SectionReader) (int64, error) {
		bundle, size, err := s.readBundle(rest)
		if bundle.IsNarrowed = s.isNarrowed; len(bundle.Targets) > 0 {
			bundles = append(bundles, bundle)
		}
		return size, err
	})
	if err != nil {
		return nil, err
	}
	return bundles, nil
}

// readBundle reads the bundle that r starts with and returns its size.
func (s *scanner) readBundle(r *io.SectionReader) (Bundle, int64, error) {
	magic, err := decodeAt[[len(compressedMagic)]byte](r, 0, "the bundle's header")
	if err != nil {
		return Bundle{}, 0, err
	}
	if string(magic[:]) == compressedMagic {
		return s.readCompressed(r)
	}
	table, size, err := s.readEntries(bufio.NewReader(r), uint64(r.Size()))
	if err == nil {
		err = s.visitBundle(r, table)
	}
	return Bundle{Targets: table.targets(), Mislabels: mislabels(r, table)}, int64(size), err
}

// A codeTable says where a bundle has the code of each AMD GPU target.
type codeTable []codeRange

type codeRange struct {
	target       string
	offset, size uint64
}

func (t codeTable) targets() []string {
	var targets []string
	for _, code := range t {
		targets = append(targets, code.target)
	}
	return targets
}

// readEntries reads the table of an uncompressed bundle of at most limit bytes. It returns the table and the
// offset at which the bundle ends.
func (s *scanner) readEntries(r io.Reader, limit uint64) (table codeTable, end uint64, err error) {
	header, err := decode[bundleHeader](r, "the bundle's header")
	if err != nil {
		return nil, 0, err
	}
	if string(header.Magic[:]) != bundleMagic {
		return nil, 0, errors.New("no bundle starts here: the file is damaged, or its format is newer than this program")
	}
	if header.Entries > maxBundleEntries {
		return nil, 0, fmt.Errorf("the bundle claims %d entries: the file is damaged", header.Entries)
	}
	tableEnd := uint64(bundleHeaderSize)
	s.isNarrowed = false
	for range header.Entries {
		entry, id, err := s.readEntry(r)
		if err != nil {
			return nil, 0, err
		}
		tableEnd += bundleEntrySize + entry.IDLength
		// The offset of an empty entry is aligned like any other, and so may lie past the end.
		if entry.Size > 0 {
			if !within(entry.Offset, entry.Size, limit) {
				return nil, 0, fmt.Errorf("%q needs %d bytes at offset %d of %d: %w", id, entry.Size, entry.Offset, limit, errTruncated)
			}
			end = max(end, entry.Offset+entry.Size)
		}
		target, err := entryTarget(id)
		if err != nil {
			return nil, 0, err
		}
		if target != "" {
			table = append(table, codeRange{target, entry.Offset, entry.Size})
		} else if entry.Size == uint64(len(OnlyTargetsMark)) {
			s.isNarrowed = true
		}
	}
	return table, max(end, tableEnd), nil
}

func (s *scanner) readEntry(r io.Reader) (bundleEntry, string, error) {
	if err := s.countEntry(); err != nil {
		return bundleEntry{}, "", err
	}
	entry, err := decode[bundleEntry](r, "the bundle's table")
	if err != nil {
		return entry, "", err
	}
	if entry.IDLength > maxIDLength {
		return entry, "", fmt.Errorf("an entry ID claims %d bytes: the file is damaged", entry.IDLength)
	}
	id := make([]byte, entry.IDLength)
	_, err = io.ReadFull(r, id)
	return entry, string(id), wrapRead("the bundle's table", err)
}
