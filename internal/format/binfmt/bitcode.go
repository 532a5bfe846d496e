package binfmt

import "bytes"

// BitcodeMagic starts an LLVM bitcode file.
const BitcodeMagic = "BC\xc0\xde"

// ProducerPrefix is the number of bytes at the start of a bitcode file that hold its producer.
const ProducerPrefix = 256

// Producer returns the LLVM that wrote a bitcode file, such as "LLVM19.1.7", or "" if that cannot be read. It
// is the first record of the identification block, which LLVM's BitCodeFormat document describes.
func Producer(prefix []byte) string {
	const enterBlock, defineAbbrev, unabbreviated, firstAbbrev, identification = 1, 2, 3, 4, 13
	const fixed, array, char6 = 1, 3, 4
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

	data, ok := bytes.CutPrefix(prefix, []byte(BitcodeMagic))
	r := bitReader{data: data}
	if !ok || r.fixed(2) != enterBlock || r.vbr(8) != identification {
		return ""
	}
	width := r.vbr(4)
	r.bitOffset = (r.bitOffset+31)/32*32 + 32 // past the alignment and the block's length

	// LLVM defines [code 1, array, char6], and uses it unless the name has other characters.
	if r.fixed(width) != defineAbbrev || r.vbr(5) != 3 || r.fixed(1) != 1 || r.vbr(8) != 1 || r.fixed(4) != array<<1 {
		return ""
	}
	next := func() byte { return alphabet[r.fixed(6)] }
	if element := r.fixed(4); element == fixed<<1 {
		bits := r.vbr(5)
		next = func() byte { return byte(r.fixed(bits)) }
	} else if element != char6<<1 {
		return ""
	}
	if id := r.fixed(width); id == unabbreviated && r.vbr(6) == 1 {
		next = func() byte { return byte(r.vbr(6)) }
	} else if id != firstAbbrev {
		return ""
	}
	name := make([]byte, min(r.vbr(6), ProducerPrefix))
	for i := range name {
		name[i] = next()
	}
	if r.truncated {
		return ""
	}
	return string(name)
}

// bitReader reads bits from the least significant up. Past the end of the data it returns zeros and sets
// truncated.
type bitReader struct {
	data      []byte
	bitOffset int
	truncated bool
}

func (r *bitReader) fixed(bits int) int {
	value := 0
	for i := range min(bits, 31) {
		if r.bitOffset/8 >= len(r.data) {
			r.truncated = true
			return 0
		}
		value |= int(r.data[r.bitOffset/8]>>(r.bitOffset%8)&1) << i
		r.bitOffset++
	}
	return value
}

func (r *bitReader) vbr(bits int) int {
	more, value := 1<<(bits-1), 0
	for shift := 0; shift < 32; shift += bits - 1 {
		chunk := r.fixed(bits)
		value |= chunk &^ more << shift
		if chunk&more == 0 {
			break
		}
	}
	return value
}
