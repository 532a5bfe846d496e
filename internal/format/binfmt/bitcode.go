package binfmt

import "bytes"

// BitcodeMagic starts an LLVM bitcode file.
const BitcodeMagic = "BC\xc0\xde"

// ProducerPrefix is the number of bytes at the start of a bitcode file that hold its producer.
const ProducerPrefix = 256

// Producer returns the LLVM that wrote a bitcode file, such as "LLVM19.1.7", or "" if that cannot be read. It
// is the first record of the identification block, which LLVM's BitCodeFormat document describes.
func Producer(prefix []byte) string {
	const identification = 13
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

	data, ok := bytes.CutPrefix(prefix, []byte(BitcodeMagic))
	r := bitReader{data: data}
	if !ok || r.fixed(2) != enterBlock || r.vbr(8) != identification {
		return ""
	}
	width := r.vbr(4)
	r.align()
	r.skip(32) // the block's length

	// LLVM defines [code 1, array, char6], and uses it unless the name has other characters.
	if r.fixed(width) != defineAbbrev || r.vbr(5) != 3 || r.fixed(1) != 1 || r.vbr(8) != 1 || r.fixed(4) != arrayOperand<<1 {
		return ""
	}
	next := func() byte { return alphabet[r.fixed(6)] }
	if element := r.fixed(4); element == fixedOperand<<1 {
		bits := r.vbr(5)
		next = func() byte { return byte(r.fixed(bits)) }
	} else if element != char6Operand<<1 {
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
