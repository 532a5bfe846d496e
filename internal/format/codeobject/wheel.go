package codeobject

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
)

// scanZip scans the objects, libraries, bundles and static archives in a wheel.
func (s *scanner) scanZip(r *io.SectionReader) error {
	wheel, err := zip.NewReader(r, r.Size())
	// Nothing is extracted, so a name that leaves the directory does no harm.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the zip directory cannot be read (%w): %w", err, errTruncated)
	}
	var failed failures
	for _, file := range wheel.File {
		if !failed.add(s.scanZipMember(r, file)) {
			break
		}
	}
	return errors.Join(failed...)
}

func (s *scanner) scanZipMember(wheel *io.SectionReader, file *zip.File) error {
	if file.UncompressedSize64 == 0 {
		return nil
	}
	data, verify, err := openZipMember(wheel, file)
	if err != nil {
		return inMember(file.Name, err)
	}
	f, err := sniff(data)
	if err != nil || (f != formatELF && f != formatBundle && f != formatArchive) {
		return inMember(file.Name, err)
	}
	if err := s.scan(data, f, file.Name); err != nil {
		return err
	}
	return inMember(file.Name, verify())
}

// openZipMember gives random access to a member. For a deflated one, which has
// to be unpacked anyway, verify compares its checksum.
func openZipMember(wheel *io.SectionReader, file *zip.File) (data *io.SectionReader, verify func() error, err error) {
	if file.Method == zip.Store {
		off, err := file.DataOffset()
		if err != nil {
			return nil, nil, wrapRead("the member's header", err)
		}
		data, err = subrange(wheel, uint64(off), file.UncompressedSize64, "the member")
		return data, func() error { return nil }, err
	}
	if file.UncompressedSize64 > math.MaxInt64 {
		return nil, nil, fmt.Errorf("the member claims %d bytes: the file is damaged", file.UncompressedSize64)
	}
	stream := &streamReader{open: func() (io.Reader, error) { return file.Open() }}
	return io.NewSectionReader(stream, 0, int64(file.UncompressedSize64)), stream.drain, nil
}
