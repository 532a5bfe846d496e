package binfmt

import (
	"debug/elf"
	"io"
	"iter"
)

// These are the sizes of the records of GNU symbol versioning. Each record ends in the offset of the next.
const (
	verdefSize  = 20
	verdauxSize = 8
	verneedSize = 16
	vernauxSize = 16
)

// records yields the offset and the bytes of each record of a chain.
func (d *dynamicSection) records(table io.ReaderAt, offset int64, size int) iter.Seq2[int64, []byte] {
	return func(yield func(int64, []byte) bool) {
		for table != nil && d.err == nil {
			record := make([]byte, size)
			if d.bytesRead += size; d.bytesRead > maxNameBytes {
				d.err = errDamaged
			} else if _, err := table.ReadAt(record, offset); err != nil {
				d.err = errDamaged
			}
			next := d.file.ByteOrder.Uint32(record[size-4:])
			if d.err != nil || !yield(offset, record) || next == 0 {
				return
			}
			offset += int64(next)
		}
	}
}

func (d *dynamicSection) definedVersions() []string {
	var names []string
	order, table := d.file.ByteOrder, d.tableAt(elf.DT_VERDEF)
	for offset, verdef := range d.records(table, 0, verdefSize) {
		for _, verdaux := range d.records(table, offset+int64(order.Uint32(verdef[12:])), verdauxSize) {
			names = append(names, d.stringAt(d.stringTable, uint64(order.Uint32(verdaux))))
			break // the further records name the version's parents
		}
	}
	return names
}

func (d *dynamicSection) requiredVersions() []SymbolVersion {
	var versions []SymbolVersion
	order, table := d.file.ByteOrder, d.tableAt(elf.DT_VERNEED)
	for offset, verneed := range d.records(table, 0, verneedSize) {
		library := d.stringAt(d.stringTable, uint64(order.Uint32(verneed[4:])))
		for _, vernaux := range d.records(table, offset+int64(order.Uint32(verneed[8:])), vernauxSize) {
			if elf.DynamicVersionFlag(order.Uint16(vernaux[4:]))&elf.VER_FLG_WEAK == 0 {
				versions = append(versions, SymbolVersion{library, d.stringAt(d.stringTable, uint64(order.Uint32(vernaux[8:])))})
			}
		}
	}
	return versions
}
