package pch

import (
	"bytes"
	"math/big"
)

// LeaksPath reports whether an object or a bitcode file holds a header's path in the form that
// only a precompiled header gives it. __builtin_FILE in a template does that, and so does the name of a lambda in __PRETTY_FUNCTION__.
func LeaksPath(output []byte) bool {
	// Bitcode packs a string at 7 or 8 bits a character, from any bit of a byte, lowest bit first.
	for _, width := range []int{7, 8} {
		packed := new(big.Int)
		for i, c := range WorkingDir {
			packed.Or(packed, new(big.Int).Lsh(big.NewInt(int64(c)), uint(i*width)))
		}
		for skipped := range 8 {
			bits := new(big.Int).Rsh(packed, uint(skipped)).FillBytes(make([]byte, len(WorkingDir)))
			whole := make([]byte, (len(WorkingDir)*width-skipped)/8)
			for i := range whole {
				whole[i] = bits[len(bits)-1-i]
			}
			if bytes.Contains(output, whole) {
				return true
			}
		}
	}
	return false
}
