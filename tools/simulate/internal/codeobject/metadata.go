package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// A Kernel is an entry of amdhsa.kernels in the metadata note.
type Kernel struct {
	Name string `msgpack:".name"`
	// Descriptor is the name of the kernel descriptor's symbol.
	Descriptor    string     `msgpack:".symbol"`
	Arguments     []Argument `msgpack:".args"`
	ArgumentsSize uint64     `msgpack:".kernarg_segment_size"`
	MaxBlockSize  uint64     `msgpack:".max_flat_workgroup_size"`
}

// An Argument is a kernel argument's place in the argument segment.
type Argument struct {
	Offset uint64 `msgpack:".offset"`
	Size   uint64 `msgpack:".size"`
	Kind   string `msgpack:".value_kind"`
}

// Hidden reports whether the runtime supplies the argument, rather than the caller.
func (a Argument) Hidden() bool { return strings.HasPrefix(a.Kind, "hidden_") }

const noteMetadata = 32 // NT_AMDGPU_METADATA

func readKernels(file *elf.File) (map[string]*Kernel, error) {
	kernels := make(map[string]*Kernel)
	for _, section := range file.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return nil, err
		}
		// A link of several objects keeps the note of each.
		for notes := bytes.NewBuffer(data); notes.Len() > 0; {
			kind, content, err := readNote(notes)
			if err != nil {
				return nil, err
			}
			if kind != noteMetadata {
				continue
			}
			var metadata struct {
				Kernels []*Kernel `msgpack:"amdhsa.kernels"`
			}
			if err := msgpack.Unmarshal(content, &metadata); err != nil {
				return nil, err
			}
			for _, kernel := range metadata.Kernels {
				kernels[kernel.Name] = kernel
			}
		}
	}
	return kernels, nil
}

func readNote(notes *bytes.Buffer) (kind uint32, content []byte, err error) {
	var header struct{ NameSize, ContentSize, Kind uint32 }
	if err := binary.Read(notes, binary.LittleEndian, &header); err != nil {
		return 0, nil, err
	}
	padded := func(size uint32) int { return (int(size) + 3) &^ 3 }
	notes.Next(padded(header.NameSize))
	if content = notes.Next(padded(header.ContentSize)); len(content) < int(header.ContentSize) {
		return 0, nil, io.ErrUnexpectedEOF
	}
	return header.Kind, content[:header.ContentSize], nil
}
