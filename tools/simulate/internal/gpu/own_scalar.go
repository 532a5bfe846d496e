package gpu

import (
	"cmp"
	"math/bits"
	"strings"
)

// A scalarOperation computes a result from up to two sources. widths has the words of the result, and then of each source.
type scalarOperation struct {
	name    string
	widths  string
	compute func(a, b uint64) uint64
	// setsSCC is set if SCC then says whether the result is other than 0. An operation without a destination has it.
	setsSCC bool
}

func onesOf(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }

var ownSOP1 = map[uint32]scalarOperation{
	5:  {"s_not_b64", "22", func(a, _ uint64) uint64 { return ^a }, true},
	12: {"s_bcnt1_i32_b32", "11", onesOf, true},
	13: {"s_bcnt1_i32_b64", "12", onesOf, true},
	16: {"s_ff1_i32_b32", "11", func(a, _ uint64) uint64 { return firstOne(a) }, false},
	17: {"s_ff1_i32_b64", "12", func(a, _ uint64) uint64 { return firstOne(a) }, false},
	22: {"s_sext_i32_i8", "11", func(a, _ uint64) uint64 { return uint64(int8(a)) }, false},
	23: {"s_sext_i32_i16", "11", func(a, _ uint64) uint64 { return uint64(int16(a)) }, false},
}

var ownSOP2 = map[uint32]scalarOperation{
	45: {"s_mul_hi_i32", "111", func(a, b uint64) uint64 { return uint64(int64(int32(a)) * int64(int32(b)) >> 32) }, false},
}

var ownSOPC = map[uint32]scalarOperation{
	12: {"s_bitcmp0_b32", "011", func(a, b uint64) uint64 { return ^a >> (b & 31) & 1 }, true},
	13: {"s_bitcmp1_b32", "011", func(a, b uint64) uint64 { return a >> (b & 31) & 1 }, true},
	18: {"s_cmp_eq_u64", "022", func(a, b uint64) uint64 { return asBit(a == b) }, true},
	19: {"s_cmp_lg_u64", "022", func(a, b uint64) uint64 { return asBit(a != b) }, true},
}

func decodeScalar(low, high uint32) *instruction {
	const sop1, sopc, sopp, sopk, sleep = 0x17d, 0x17e, 0x17f, 0xb, 14
	var operation scalarOperation
	switch format := field(low, 23, 9); {
	case format == sopp && field(low, 16, 7) == sleep:
		return ownInstruction("s_sleep", 4, func(w *wavefront) { w.sleeps = true })
	case format == sopp:
	case format == sop1:
		operation = ownSOP1[field(low, 8, 8)]
	case format == sopc:
		operation = ownSOPC[field(low, 16, 7)]
	case field(low, 28, 4) == sopk:
		return decodeWithConstant(field(low, 23, 5), field(low, 16, 7), uint16(low))
	default:
		operation = ownSOP2[field(low, 23, 7)]
	}
	if operation.name == "" {
		return nil
	}
	sources, size := []uint32{field(low, 0, 8), field(low, 8, 8)}[:len(operation.widths)-1], 4
	if sources[0] == codeLiteral || sources[len(sources)-1] == codeLiteral {
		size = 8
	}
	return ownInstruction(operation.name, size, func(w *wavefront) {
		var values [2]uint64
		for i, code := range sources {
			values[i] = w.value(code, int(operation.widths[i+1]-'0'), high, 0)
		}
		result := operation.compute(values[0], values[1])
		if w.set(field(low, 16, 7), int(operation.widths[0]-'0'), 0, result); operation.setsSCC {
			w.SetSCC(byte(asBit(result != 0)))
		}
	})
}

// decodeWithConstant decodes s_movk_i32, s_addk_i32, and each s_cmpk that MGPUSim lacks.
func decodeWithConstant(opcode, register uint32, constant uint16) *instruction {
	const move, firstSigned, firstOurs, firstUnsigned, add = 0, 2, 4, 8, 14
	if opcode == move {
		return ownInstruction("s_movk_i32", 4, func(w *wavefront) { w.set(register, 1, 0, uint64(int16(constant))) })
	}
	if opcode == add {
		return ownInstruction("s_addk_i32", 4, func(w *wavefront) {
			sum := int64(int32(w.word(register, 0))) + int64(int16(constant))
			w.set(register, 1, 0, uint64(sum))
			w.SetSCC(byte(asBit(sum != int64(int32(sum)))))
		})
	}
	if opcode < firstOurs || opcode > add {
		return nil
	}
	kind := (opcode - firstSigned) % 6
	name := "s_cmpk_" + strings.Fields("eq lg gt ge lt le")[kind] + map[bool]string{false: "_i32", true: "_u32"}[opcode >= firstUnsigned]
	return ownInstruction(name, 4, func(w *wavefront) {
		order := cmp.Compare(int32(w.word(register, 0)), int32(int16(constant)))
		if opcode >= firstUnsigned {
			order = cmp.Compare(w.word(register, 0), uint32(constant))
		}
		w.SetSCC(byte(asBit([]bool{order == 0, order != 0, order > 0, order >= 0, order < 0, order <= 0}[kind])))
	})
}
