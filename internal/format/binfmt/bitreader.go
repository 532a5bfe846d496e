package binfmt

import "encoding/binary"

// bitReader reads bits from the least significant up. Past the end of the data, or asked for a field that LLVM
// never writes, it returns zeros and sets truncated.
type bitReader struct {
	data      []byte
	bitOffset int
	truncated bool
}

func (r *bitReader) fixed(bits int) int {
	const maxBits = 32
	start := r.bitOffset
	if r.skip(bits); r.truncated || bits > maxBits {
		r.truncated = true
		return 0
	}
	var window [8]byte
	copy(window[:], r.data[start/8:])
	return int(binary.LittleEndian.Uint64(window[:]) >> (start % 8) & (1<<bits - 1))
}

// vbr reads a number that is written in chunks of this width, and returns its low 32 bits.
func (r *bitReader) vbr(bits int) int {
	if bits == 0 {
		return 0
	}
	more, value := 1<<(bits-1), uint32(0)
	for shift := 0; ; shift += bits - 1 {
		chunk := r.fixed(bits)
		value |= uint32(chunk&^more) << shift
		if chunk&more == 0 {
			return int(value)
		}
	}
}

func (r *bitReader) skip(bits int) {
	r.bitOffset += bits
	r.truncated = r.truncated || r.bitOffset > 8*len(r.data)
}

// align moves to the next word of 32 bits.
func (r *bitReader) align() { r.skip(-r.bitOffset & 31) }
