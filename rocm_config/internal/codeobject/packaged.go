package codeobject

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// Clang's new offload driver wraps each device image in an
// llvm::object::OffloadBinary. All offsets count from its start.
type packageHeader struct {
	Magic                        [4]byte
	Version                      uint32
	Size, EntryOffset, EntrySize uint64
}

type packageEntry struct {
	ImageKind, OffloadKind uint16
	Flags                  uint32
	StringsOffset, Strings uint64
}

const (
	packageMagic      = "\x10\xff\x10\xad"
	packageHeaderSize = 32
	maxPackageStrings = 256
)

// readPackages reads a .llvm.offloading section. Nothing in it says which
// images came from one source, so together they make one bundle.
func (s *scanner) readPackages(r *io.SectionReader, unlinked bool) ([]Bundle, error) {
	var targets []string
	for off := int64(0); ; {
		start, err := skipPadding(r, off)
		if err != nil {
			return nil, err
		}
		if start == r.Size() {
			break
		}
		target, size, err := readPackage(tail(r, start))
		if err = errors.Join(err, s.countEntry()); err != nil {
			return nil, fmt.Errorf("image at offset %d: %w", start, err)
		}
		if target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
		if len(targets) > maxBundleEntries {
			return nil, errTooManyEntries
		}
		off = start + size
	}
	if len(targets) == 0 {
		return nil, nil
	}
	return []Bundle{{Targets: targets, Relocatable: unlinked}}, nil
}

func readPackage(r *io.SectionReader) (target string, size int64, err error) {
	const what = "the offload image"
	header, err := decodeAt[packageHeader](r, 0, what)
	if err != nil {
		return "", 0, err
	}
	if string(header.Magic[:]) != packageMagic || header.Size < packageHeaderSize {
		return "", 0, errors.New("no offload image starts here: the file is damaged")
	}
	if header.Version != 1 {
		return "", 0, fmt.Errorf("offload image version %d is unknown; version 1 can be read", header.Version)
	}
	if r, err = slice(r, 0, header.Size, what); err != nil {
		return "", 0, err
	}
	entry, err := decodeAt[packageEntry](r, header.EntryOffset, what)
	if err != nil {
		return "", 0, err
	}
	properties, err := readProperties(r, entry)
	if err != nil {
		return "", 0, err
	}
	// The triple may or may not have an environment; tripleTarget reads both forms.
	target, err = tripleTarget(properties["triple"] + "-" + properties["arch"])
	return target, r.Size(), err
}

// readProperties reads an image's table of keys and values.
func readProperties(r *io.SectionReader, entry packageEntry) (map[string]string, error) {
	const what = "the offload image's string table"
	if entry.Strings > maxPackageStrings {
		return nil, fmt.Errorf("%s claims %d entries: the file is damaged", what, entry.Strings)
	}
	table, err := slice(r, entry.StringsOffset, entry.Strings*16, what)
	if err != nil {
		return nil, err
	}
	properties := make(map[string]string)
	for range entry.Strings {
		offsets, err := decode[[2]uint64](table, what)
		if err != nil {
			return nil, err
		}
		var pair [2]string
		for i, off := range offsets {
			field, err := slice(r, off, min(maxIDLength, uint64(r.Size())-off), what)
			if err != nil {
				return nil, err
			}
			text, err := readAll(field, maxIDLength, what)
			if err != nil {
				return nil, err
			}
			pair[i] = string(cString(text))
		}
		properties[pair[0]] = pair[1]
	}
	return properties, nil
}
