package codeobject

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	archiveMagic      = "!<arch>\n"
	archiveHeaderSize = 60
	maxLongNames      = 16 << 20
	maxMemberName     = 4096
)

type archiveHeader struct {
	Name [16]byte
	_    [32]byte // date, owner, group and mode
	Size [10]byte
	End  [2]byte
}

// scanArchive scans each member of a static archive, in its GNU or BSD form.
func (s *scanner) scanArchive(r *io.SectionReader, outer string) error {
	var failed failures
	archive := archiveReader{r: r, next: uint64(len(archiveMagic))}
	for archive.next < uint64(r.Size()) {
		name, data, err := archive.member()
		if err != nil {
			failed.add(inMember(outer, err))
			break
		}
		if data == nil {
			continue
		}
		if outer != "" {
			name = outer + "(" + name + ")"
		}
		if !failed.add(s.scanArchiveMember(data, name)) {
			break
		}
	}
	return errors.Join(failed...)
}

func (s *scanner) scanArchiveMember(data *io.SectionReader, name string) error {
	f, err := sniff(data)
	if f == formatELF || f == formatBundle {
		return s.scan(data, f, name)
	}
	if f == formatBitcode {
		err = errors.New("LLVM bitcode (-flto) may hold device code but cannot be read: give the linked library or program")
	}
	return inMember(name, err)
}

type archiveReader struct {
	r         *io.SectionReader
	next      uint64
	longNames []byte
}

// member reads the next member. The data is nil for the symbol table and the table of long names.
func (a *archiveReader) member() (string, *io.SectionReader, error) {
	what := fmt.Sprintf("the archive member at offset %d", a.next)
	header, err := decodeAt[archiveHeader](a.r, a.next, what)
	if err != nil {
		return "", nil, err
	}
	size, err := strconv.ParseUint(strings.TrimSpace(string(header.Size[:])), 10, 64)
	if err != nil || string(header.End[:]) != "`\n" {
		return "", nil, fmt.Errorf("%s has no valid header: the file is damaged", what)
	}
	data, err := subrange(a.r, a.next+archiveHeaderSize, size, what)
	if err != nil {
		return "", nil, err
	}
	a.next += archiveHeaderSize + size + size%2

	name := strings.TrimRight(string(header.Name[:]), " ")
	switch {
	case name == "/" || name == "/SYM64/":
		return "", nil, nil
	case name == "//":
		a.longNames, err = readAll(data, maxLongNames, "the archive's table of names")
		return "", nil, err
	case strings.HasPrefix(name, "/"): // GNU: an offset into that table
		off, err := strconv.ParseUint(name[1:], 10, 64)
		if err != nil || off >= uint64(len(a.longNames)) {
			return "", nil, fmt.Errorf("%s has a name outside the table of names: the file is damaged", what)
		}
		rest := a.longNames[off:]
		line, _, _ := bytes.Cut(rest[:min(len(rest), maxMemberName)], []byte("\n"))
		name = string(line)
	case strings.HasPrefix(name, "#1/") && name != "#1/": // BSD: the length of a name that precedes the data
		length, err := strconv.ParseUint(name[len("#1/"):], 10, 64)
		if err != nil || length > size {
			return "", nil, fmt.Errorf("%s has a name longer than itself: the file is damaged", what)
		}
		text, err := readAll(io.NewSectionReader(data, 0, int64(length)), maxMemberName, "a member's name")
		return string(cString(text)), tail(data, int64(length)), err
	}
	return strings.TrimSuffix(name, "/"), data, nil
}

// EachMember visits the members of a static archive, and stops at the first error.
func EachMember(r io.ReaderAt, size int64, visit func(name string, data *io.SectionReader) error) error {
	file := io.NewSectionReader(r, 0, size)
	if f, err := sniff(file); err != nil || f != formatArchive {
		return errors.New("it is no static archive that holds its objects")
	}
	for archive := (archiveReader{r: file, next: uint64(len(archiveMagic))}); archive.next < uint64(size); {
		name, data, err := archive.member()
		if err == nil && data != nil {
			err = inMember(name, visit(name, data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
