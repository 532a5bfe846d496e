package codeobject

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"

	"rules_rocm/internal/format/binfmt"
)

// readELF returns the bundles of an ELF file, whether it is for the host or for a GPU.
func (s *scanner) readELF(file *io.SectionReader) ([]Bundle, error) {
	const what = "the ELF header"
	ident, err := decodeAt[[elf.EI_NIDENT]byte](file, 0, what)
	if err != nil {
		return nil, err
	}
	class, order := elf.Class(ident[elf.EI_CLASS]), elf.Data(ident[elf.EI_DATA])
	if class == elf.ELFCLASS32 || order == elf.ELFDATA2MSB {
		return nil, nil // ROCm runs on 64-bit little-endian hosts only.
	}
	if class != elf.ELFCLASS64 || order != elf.ELFDATA2LSB {
		return nil, errors.New("the ELF header has no valid class or byte order: the file is damaged")
	}
	header, err := decodeAt[elf.Header64](file, 0, what)
	if err != nil {
		return nil, err
	}
	if elf.Machine(header.Machine) == elf.EM_AMDGPU {
		return s.readDeviceObject(file, header)
	}
	return s.readHostObject(file, header)
}

// readHostObject returns the bundles that a host object, library or executable carries.
func (s *scanner) readHostObject(file *io.SectionReader, header elf.Header64) ([]Bundle, error) {
	if header.Shoff == 0 {
		return nil, errors.New("the section table was stripped, so device code cannot be located: give the file as it was linked")
	}
	if packs, err := readPackReference(file, header); err != nil {
		return nil, err
	} else if packs != nil {
		s.reportSkipped("", InKernelPack)
		return []Bundle{{KernelPacks: packs}}, s.countEntry()
	}
	unlinked := elf.Type(header.Type) == elf.ET_REL
	var bundles []Bundle
	var rdcTargets []string
	unread := uint64(file.Size())
	err := eachSection(file, header, func(sec section) error {
		// -fgpu-rdc gives each entry a section, named after its ID.
		if id, ok := bytes.CutPrefix(sec.name, []byte(bundleMagic)); ok {
			code, err := sec.open(file)
			if err != nil {
				return err
			}
			target, err := entryTarget(string(id))
			if target != "" {
				rdcTargets, err = append(rdcTargets, target), s.visitCode(target, code)
			}
			return errors.Join(err, s.countEntry())
		}
		switch string(sec.name) {
		case hipSection, hccSection, offloadSection:
		default:
			return nil
		}
		found, err := s.readSection(file, sec, unlinked)
		if err != nil || elf.SectionType(sec.Type) == elf.SHT_NOBITS {
			return err
		}
		// Overlapping sections would let a small damaged file be read a million times.
		if sec.Size > unread {
			return errors.New("sections of device code overlap: the file is damaged")
		}
		unread -= sec.Size
		bundles = append(bundles, found...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(rdcTargets) > 0 {
		bundles = append(bundles, Bundle{Targets: rdcTargets, Relocatable: true})
	}
	return bundles, nil
}

// readPackReference returns the kernel pack paths of a split library, whose .hip_fatbin is empty. It returns
// nil for any other file.
func readPackReference(file *io.SectionReader, header elf.Header64) (packs []string, err error) {
	err = eachSection(file, header, func(sec section) error {
		if string(sec.name) != binfmt.KpackSection || elf.SectionType(sec.Type) == elf.SHT_NOBITS || packs != nil {
			return nil
		}
		data, err := sec.open(file)
		if err == nil {
			packs, err = binfmt.KpackSearchPaths(data)
		}
		return err
	})
	return packs, err
}

const (
	hipSection     = ".hip_fatbin"
	hccSection     = ".kernel"
	offloadSection = ".llvm.offloading"
)

func (s *scanner) readSection(file *io.SectionReader, sec section, unlinked bool) ([]Bundle, error) {
	name := string(sec.name)
	if elf.SectionType(sec.Type) == elf.SHT_NOBITS {
		if name == hccSection {
			return nil, nil
		}
		return nil, fmt.Errorf("section %s has no contents: this is a debug file, or its device code was moved to another file", name)
	}
	data, err := sec.open(file)
	if err != nil {
		return nil, err
	}
	if name == hccSection {
		// Programs that have nothing to do with GPUs use this name too.
		if f, err := sniff(data); err != nil || f != formatBundle {
			return nil, err
		}
	}
	var bundles []Bundle
	if name == offloadSection {
		bundles, err = s.readOffloadBinaries(data, unlinked)
	} else {
		bundles, err = s.readBundles(data)
	}
	if err != nil {
		return nil, fmt.Errorf("section %s: %w", name, err)
	}
	return bundles, nil
}
