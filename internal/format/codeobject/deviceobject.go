package codeobject

import (
	"bufio"
	"bytes"
	"debug/elf"
	"errors"
	"io"

	"github.com/vmihailenco/msgpack/v5"
)

// readDeviceObject returns the target of a code object that is in no bundle. It prefers the metadata note to
// e_flags, because the note also names processors that are newer than this program.
func (s *scanner) readDeviceObject(file *io.SectionReader, header elf.Header64) ([]Bundle, error) {
	if err := s.countEntry(); err != nil {
		return nil, err
	}
	var target string
	if header.Shoff != 0 {
		searched := false
		err := eachSection(file, header, func(sec section) error {
			if searched || elf.SectionType(sec.Type) != elf.SHT_NOTE || string(sec.name) != ".note" {
				return nil
			}
			searched = true
			notes, err := sec.open(file)
			if err == nil {
				target, err = metadataTarget(notes)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if target == "" {
		var err error
		if target, err = flagsTarget(header); err != nil {
			return nil, err
		}
	}
	return []Bundle{{Targets: []string{target}, Relocatable: elf.Type(header.Type) == elf.ET_REL}}, s.visitCode(target, file)
}

// targetKey is the MessagePack string "amdhsa.target". It follows the
// descriptions of all kernels, which can take many megabytes.
const targetKey = "\xadamdhsa.target"

// metadataTarget returns the target in the notes' metadata, or "" if there is none. It searches for the key,
// which is much faster than decoding all the kernels before it.
func metadataTarget(notes io.Reader) (string, error) {
	const what = "the metadata note"
	in := bufio.NewReader(notes)
	for {
		_, err := in.ReadSlice(targetKey[0])
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil {
			return "", wrapRead(what, err)
		}
		next, err := in.Peek(len(targetKey) + 1 + maxIDLength)
		if err != nil && !errors.Is(err, io.EOF) {
			return "", wrapRead(what, err)
		}
		if value, ok := bytes.CutPrefix(next, []byte(targetKey[1:])); ok {
			target, _ := decoder{msgpack.NewDecoder(bytes.NewReader(value))}.text() // without one, e_flags gives the target
			return tripleTarget(target)
		}
	}
}
