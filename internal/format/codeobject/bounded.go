package codeobject

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

var errTruncated = errors.New("the file is truncated or damaged")

// subrange returns size bytes of r from off. Both numbers come from the file, so
// every range goes through here before it is read.
func subrange(r *io.SectionReader, off, size uint64, what string) (*io.SectionReader, error) {
	if !within(off, size, uint64(r.Size())) {
		return nil, fmt.Errorf("%s needs %d bytes at offset %d of %d: %w", what, size, off, r.Size(), errTruncated)
	}
	return io.NewSectionReader(r, int64(off), int64(size)), nil
}

// tail returns r from off, which must lie inside it.
func tail(r *io.SectionReader, off int64) *io.SectionReader {
	return io.NewSectionReader(r, off, r.Size()-off)
}

func within(off, size, limit uint64) bool {
	return off <= limit && size <= limit-off
}

// decode reads the next little-endian T from r.
func decode[T comparable](r io.Reader, what string) (T, error) {
	var v T
	err := binary.Read(r, binary.LittleEndian, &v)
	return v, wrapRead(what, err)
}

// decodeAt reads the little-endian T at off.
func decodeAt[T comparable](r *io.SectionReader, off uint64, what string) (T, error) {
	var v T
	field, err := subrange(r, off, uint64(binary.Size(v)), what)
	if err != nil {
		return v, err
	}
	return decode[T](field, what)
}

// readAll returns the whole of r, which may hold no more than limit bytes.
func readAll(r *io.SectionReader, limit int64, what string) ([]byte, error) {
	if r.Size() > limit {
		return nil, fmt.Errorf("%s takes %d bytes, over the limit of %d: the file is damaged", what, r.Size(), limit)
	}
	buf := make([]byte, r.Size())
	_, err := io.ReadFull(tail(r, 0), buf)
	return buf, wrapRead(what, err)
}

// wrapRead wraps err, unless it is nil, with a description of what was being read.
func wrapRead(what string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s ends early: %w", what, errTruncated)
	}
	return fmt.Errorf("reading %s: %w", what, err)
}

// eachPadded calls read at the start of each item of a section in which a linker has concatenated
// items with zero padding between them. read gets the rest of the section and returns the item's size.
func eachPadded(r *io.SectionReader, item string, read func(*io.SectionReader) (int64, error)) error {
	for off := int64(0); ; {
		start, err := skipPadding(r, off)
		if err != nil || start == r.Size() {
			return err
		}
		size, err := read(tail(r, start))
		if err != nil {
			return fmt.Errorf("%s at offset %d: %w", item, start, err)
		}
		off = start + size
	}
}

// skipPadding returns the offset of the first non-zero byte of r from off, or
// r's size if there is none.
func skipPadding(r *io.SectionReader, off int64) (int64, error) {
	buf := make([]byte, 4096)
	for off < r.Size() {
		chunk := buf[:min(int64(len(buf)), r.Size()-off)]
		if _, err := io.ReadFull(tail(r, off), chunk); err != nil {
			return 0, wrapRead("padding", err)
		}
		rest := bytes.TrimLeft(chunk, "\x00")
		off += int64(len(chunk) - len(rest))
		if len(rest) > 0 {
			break
		}
	}
	return off, nil
}

// cString returns b up to its first NUL, or all of it.
func cString(b []byte) []byte {
	s, _, _ := bytes.Cut(b, []byte{0})
	return s
}
