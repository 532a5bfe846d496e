package binfmt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/big"
)

// A BitcodeSymbol is a function or a variable of an LLVM module.
type BitcodeSymbol struct {
	Name                              string
	IsUndefined, IsGlobal, IsFunction bool
}

var errNoSymbolTable = errors.New("the bitcode has no symbol table that can be read")

// BitcodeSymbols reads the symbol table that LLVM writes for linkers. llvm/Object/IRSymtab.h defines it.
func BitcodeSymbols(bitcode []byte) ([]BitcodeSymbol, error) {
	const stringsBlock, symbolsBlock = 23, 25
	const undefinedFlag, globalFlag, executableFlag = 1 << 3, 1 << 10, 1 << 12
	type span struct{ Offset, Size uint32 }
	var header struct {
		Version                             uint32
		Producer, Modules, Comdats, Symbols span
	}
	type entry struct {
		Name, IRName  span
		Comdat, Flags uint32
	}
	table, names := blobOf(bitcode, symbolsBlock), blobOf(bitcode, stringsBlock)
	_, err := binary.Decode(table, binary.LittleEndian, &header)
	if err != nil || uint64(header.Symbols.Offset)+uint64(header.Symbols.Size)*uint64(binary.Size(entry{})) > uint64(len(table)) {
		return nil, errNoSymbolTable
	}
	entries := make([]entry, header.Symbols.Size)
	if _, err := binary.Decode(table[header.Symbols.Offset:], binary.LittleEndian, entries); err != nil {
		return nil, errNoSymbolTable
	}
	symbols := make([]BitcodeSymbol, len(entries))
	for i, e := range entries {
		end := uint64(e.Name.Offset) + uint64(e.Name.Size)
		if end > uint64(len(names)) {
			return nil, errNoSymbolTable
		}
		symbols[i] = BitcodeSymbol{
			Name:        string(names[e.Name.Offset:end]),
			IsUndefined: e.Flags&undefinedFlag != 0,
			IsGlobal:    e.Flags&globalFlag != 0,
			IsFunction:  e.Flags&executableFlag != 0,
		}
	}
	return symbols, nil
}

// blobOf returns the content of a top-level block that holds one blob, or nil.
func blobOf(bitcode []byte, block int) []byte {
	const blockHeaderSize = 8
	rest, ok := bytes.CutPrefix(bitcode, []byte(BitcodeMagic))
	for ok && len(rest) >= blockHeaderSize {
		r := bitReader{data: rest}
		kind, id, width := r.fixed(2), r.vbr(8), r.vbr(4)
		size := 4 * int(binary.LittleEndian.Uint32(rest[4:]))
		if kind != enterBlock || size > len(rest)-blockHeaderSize {
			return nil
		}
		body := rest[blockHeaderSize:][:size]
		if id == block {
			return readBlob(body, width)
		}
		rest = rest[blockHeaderSize+size:]
	}
	return nil
}

// readBlob reads a block that defines the abbreviation [code 1, blob], and uses it once.
func readBlob(body []byte, width int) []byte {
	r := bitReader{data: body}
	if r.fixed(width) != defineAbbrev || r.vbr(5) != 2 || r.fixed(1) != 1 || r.vbr(8) != 1 || r.fixed(4) != blobOperand<<1 || r.fixed(width) != firstAbbrev {
		return nil
	}
	size := r.vbr(6)
	start := (r.bitOffset + 31) / 32 * 4
	if start+size > len(body) {
		return nil
	}
	return body[start:][:size]
}

// BitcodeMentions reports whether a string constant or an inline assembly of a module holds a text of at least six
// characters, which must be ASCII and must not be all letters, digits, "." and "_". It may also find the text by chance.
func BitcodeMentions(bitcode []byte, text string) bool {
	// A string has 7 or 8 bits for each character, or two groups of 6 bits, and starts at any bit of a byte.
	for _, width := range []int{7, 8, 12} {
		packed := new(big.Int)
		for i, c := range text {
			if width == 12 {
				c = c&31 | 32 | c>>5<<6
			}
			packed.Or(packed, new(big.Int).Lsh(big.NewInt(int64(c)), uint(i*width)))
		}
		for skipped := range 8 {
			bigEndian := new(big.Int).Rsh(packed, uint(skipped)).FillBytes(make([]byte, 2*len(text)))
			wholeBytes := make([]byte, (len(text)*width-skipped)/8)
			for i := range wholeBytes {
				wholeBytes[i] = bigEndian[len(bigEndian)-1-i]
			}
			if bytes.Contains(bitcode, wholeBytes) {
				return true
			}
		}
	}
	return false
}
