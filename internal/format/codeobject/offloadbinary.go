package codeobject

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Clang's new offload driver wraps device images in an llvm::object::OffloadBinary, which
// llvm/Object/OffloadBinary.h defines. All offsets count from its start.
type offloadHeader struct {
	Magic               [4]byte
	Version             uint32
	Size, EntriesOffset uint64
	// Entries is the number of images in version 2. Version 1 always has one image, and stores the size of
	// its entry here.
	Entries uint64
}

type offloadEntry struct {
	ImageKind, OffloadKind uint16
	Flags                  uint32
	StringsOffset, Strings uint64
	ImageOffset, ImageSize uint64
}

const (
	offloadMagic      = "\x10\xff\x10\xad"
	offloadHeaderSize = 32
	offloadEntrySize  = 40
	maxOffloadStrings = 256
	// metadataOnlyFlag is OIF_Metadata, which marks an entry that has no image.
	metadataOnlyFlag = 1
)

// readOffloadBinaries reads a .llvm.offloading section. One source file may have an offload binary for each target,
// and nothing records which belong together, so all their images count as one bundle.
func (s *scanner) readOffloadBinaries(r *io.SectionReader, unlinked bool) ([]Bundle, error) {
	var targets []string
	err := eachPadded(r, "offload binary", func(rest *io.SectionReader) (int64, error) {
		p, err := openOffloadBinary(rest)
		if err != nil {
			return 0, err
		}
		targets, err = s.addOffloadTargets(targets, p)
		return p.storedSize, err
	})
	if err != nil || len(targets) == 0 {
		return nil, err
	}
	return []Bundle{{Targets: targets, Relocatable: unlinked}}, nil
}

// An offloadReader reads the images of one offload binary.
type offloadReader struct {
	data *io.SectionReader
	// storedSize is its size in the file, where it may be compressed.
	storedSize int64
	// entries is the table of images.
	entries *io.SectionReader
	// sizedValues is set for version 2, whose string table gives each value's size. In version 1 a NUL ends it.
	sizedValues bool
	// stringBytes is the size of the string tables that have been read.
	stringBytes uint64
}

func openOffloadBinary(r *io.SectionReader) (*offloadReader, error) {
	const what = "the offload binary"
	header, err := decodeAt[offloadHeader](r, 0, what)
	if err != nil {
		return nil, err
	}
	if string(header.Magic[:]) != offloadMagic || header.Size < offloadHeaderSize {
		return nil, errors.New("no offload binary starts here: the file is damaged")
	}
	switch header.Version {
	case 1:
		header.Entries = 1
	case 2, 3:
	default:
		return nil, fmt.Errorf("%w: the offload binary has version %d, and they read 1 to 3", ErrNewerFormat, header.Version)
	}
	p := &offloadReader{sizedValues: header.Version >= 2}
	if p.data, err = subrange(r, 0, header.Size, what); err != nil {
		return nil, err
	}
	if p.storedSize = p.data.Size(); header.Version == 3 {
		if p.data, err = inflateOffloadBinary(p.data); err != nil {
			return nil, err
		}
	}
	if header.Entries == 0 || header.Entries > uint64(p.data.Size())/offloadEntrySize {
		return nil, fmt.Errorf("it claims %d images in %d bytes: the file is damaged", header.Entries, header.Size)
	}
	p.entries, err = subrange(p.data, header.EntriesOffset, header.Entries*offloadEntrySize, "the table of images")
	return p, err
}

// maxInflatedOffloadBinary bounds the memory for the device code of one source.
const maxInflatedOffloadBinary = 1 << 30

// inflateOffloadBinary returns a binary of version 3 without its compression. Its header ends with the size that it
// then has, or with 0 if it is not compressed.
func inflateOffloadBinary(stored *io.SectionReader) (*io.SectionReader, error) {
	const what, headerSize = "the compressed offload binary", offloadHeaderSize + 8
	size, err := decodeAt[uint64](stored, offloadHeaderSize, what)
	if err != nil || size == 0 {
		return stored, err
	}
	if size > maxInflatedOffloadBinary {
		return nil, fmt.Errorf("%s has more than the limit of %d MiB", what, maxInflatedOffloadBinary>>20)
	}
	var body io.ReadCloser
	if _, err = readZstdHeader(tail(stored, headerSize)); err != nil {
		body, err = zlib.NewReader(tail(stored, headerSize))
	} else if decoder, failure := newZstdDecoder(tail(stored, headerSize)); failure == nil {
		body = decoder.IOReadCloser()
	} else {
		err = failure
	}
	if err != nil {
		return nil, wrapRead(what, err)
	}
	defer func() { _ = body.Close() }()
	var data bytes.Buffer
	if _, err := io.CopyN(&data, io.MultiReader(io.NewSectionReader(stored, 0, headerSize), body), int64(size)); err != nil {
		return nil, wrapRead(what, err)
	}
	return io.NewSectionReader(bytes.NewReader(data.Bytes()), 0, int64(size)), nil
}

// addOffloadTargets appends an offload binary's targets to targets, without duplicates.
func (s *scanner) addOffloadTargets(targets []string, p *offloadReader) ([]string, error) {
	for range p.entries.Size() / offloadEntrySize {
		target, image, err := p.nextImage()
		if target != "" {
			err = s.visitCode(target, image)
		}
		if err = errors.Join(err, s.countEntry()); err != nil {
			return nil, err
		}
		if target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
		if len(targets) > maxBundleEntries {
			return nil, errTooManyEntries
		}
	}
	return targets, nil
}

// nextImage returns the next image and its target, which is "" if it is not for an AMD GPU.
func (p *offloadReader) nextImage() (target string, image *io.SectionReader, err error) {
	entry, err := decode[offloadEntry](p.entries, "the table of images")
	if err != nil {
		return "", nil, err
	}
	if image, err = subrange(p.data, entry.ImageOffset, entry.ImageSize, "the image"); err != nil {
		return "", nil, err
	}
	properties, err := p.readProperties(entry)
	if err != nil {
		return "", nil, err
	}
	// Bitcode whose arch is "generic" is linked into the code for any processor, and is no target itself.
	if entry.Flags&metadataOnlyFlag != 0 || properties["arch"] == "generic" {
		return "", nil, nil
	}
	// The triple may or may not have an environment; tripleTarget reads both forms.
	target, err = tripleTarget(properties["triple"] + "-" + properties["arch"])
	return target, image, err
}

const stringTable = "the image's string table"

// readProperties reads an image's table of keys and values. Each row has the offsets of a key and
// a value, and in version 2 the value's size.
func (p *offloadReader) readProperties(entry offloadEntry) (map[string]string, error) {
	rowSize := uint64(16)
	if p.sizedValues {
		rowSize = 24
	}
	// The running total keeps a small damaged file from having the same rows read for a million images.
	if p.stringBytes += entry.Strings * rowSize; entry.Strings > maxOffloadStrings || p.stringBytes > uint64(p.data.Size()) {
		return nil, fmt.Errorf("%s claims %d entries: the file is damaged", stringTable, entry.Strings)
	}
	table, err := subrange(p.data, entry.StringsOffset, entry.Strings*rowSize, stringTable)
	if err != nil {
		return nil, err
	}
	properties := make(map[string]string)
	for range entry.Strings {
		offsets, err := decode[struct{ Key, Value uint64 }](table, stringTable)
		if err != nil {
			return nil, err
		}
		size := uint64(p.data.Size()) - offsets.Value
		if p.sizedValues {
			if size, err = decode[uint64](table, stringTable); err != nil {
				return nil, err
			}
		}
		key, err := p.text(offsets.Key, uint64(p.data.Size())-offsets.Key)
		if err != nil {
			return nil, err
		}
		if properties[key], err = p.text(offsets.Value, size); err != nil {
			return nil, err
		}
	}
	return properties, nil
}

// text returns the string in a range of the file. It stops at a NUL, or after maxIDLength bytes.
func (p *offloadReader) text(off, size uint64) (string, error) {
	field, err := subrange(p.data, off, size, stringTable)
	if err != nil {
		return "", err
	}
	text, err := readAll(io.NewSectionReader(field, 0, min(field.Size(), maxIDLength)), maxIDLength, stringTable)
	return string(cString(text)), err
}
