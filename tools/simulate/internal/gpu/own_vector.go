package gpu

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// A vectorOperation computes one lane. widths has the words of the result, and then of each source.
type vectorOperation struct {
	name    string
	widths  string
	compute func(a, b, c uint64, lane int) uint64
}

func unary(name string, f func(a uint32) uint32) vectorOperation {
	return vectorOperation{name, "11", func(a, _, _ uint64, _ int) uint64 { return uint64(f(uint32(a))) }}
}

func binary32(name string, f func(a, b uint32) uint32) vectorOperation {
	return vectorOperation{name, "111", func(a, b, _ uint64, _ int) uint64 { return uint64(f(uint32(a), uint32(b))) }}
}

// binary16 clears the upper half of the result, as the encodings that have no op_sel do.
func binary16(name string, f func(a, b uint16) uint16) vectorOperation {
	return binary32(name, func(a, b uint32) uint32 { return uint32(f(uint16(a), uint16(b))) })
}

func ternary(name string, f func(a, b, c uint32) uint32) vectorOperation {
	return vectorOperation{name, "1111", func(a, b, c uint64, _ int) uint64 { return uint64(f(uint32(a), uint32(b), uint32(c))) }}
}

func countBelow(name string, half int) vectorOperation {
	return vectorOperation{name, "111", func(a, b, _ uint64, lane int) uint64 { return uint64(bits.OnesCount64(a<<half&(1<<lane-1))) + b }}
}

func permute(a, b, selectors uint32) (result uint32) {
	for i := 0; i < 32; i += 8 {
		switch pair, selector := uint64(a)<<32|uint64(b), selectors>>i&0xff; {
		case selector < 8:
			result |= uint32(pair>>(8*selector)&0xff) << i
		case selector < 12:
			result |= uint32(pair>>(16*(selector-8)+15)&1) * 0xff << i
		case selector > 12:
			result |= 0xff << i
		}
	}
	return result
}

// These are the opcodes, in the long encoding, of the first instruction that also has a short one.
const firstVOP2, firstVOP1 = 256, 320

// ownVector maps the opcodes of the long encoding to their operations.
var ownVector = map[uint32]vectorOperation{
	firstVOP1 + 46: unary("v_ffbl_b32", func(a uint32) uint32 { return uint32(firstOne(uint64(a))) }),
	firstVOP2 + 9:  binary32("v_mul_hi_u32_u24", func(a, b uint32) uint32 { return uint32(uint64(a&0xffffff) * uint64(b&0xffffff) >> 32) }),
	firstVOP2 + 38: binary16("v_add_u16", func(a, b uint16) uint16 { return a + b }),
	firstVOP2 + 39: binary16("v_sub_u16", func(a, b uint16) uint16 { return a - b }),
	firstVOP2 + 41: binary16("v_mul_lo_u16", func(a, b uint16) uint16 { return a * b }),
	firstVOP2 + 42: binary16("v_lshlrev_b16", func(a, b uint16) uint16 { return b << (a & 15) }),
	firstVOP2 + 43: binary16("v_lshrrev_b16", func(a, b uint16) uint16 { return b >> (a & 15) }),
	firstVOP2 + 44: binary16("v_ashrrev_i16", func(a, b uint16) uint16 { return uint16(int16(b) >> (a & 15)) }),
	firstVOP2 + 61: binary32("v_xnor_b32", func(a, b uint32) uint32 { return ^(a ^ b) }),
	458:            ternary("v_bfi_b32", func(a, b, c uint32) uint32 { return a&b | ^a&c }),
	462:            ternary("v_alignbit_b32", func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (c & 31)) }),
	491:            ternary("v_mad_legacy_u16", func(a, b, c uint32) uint32 { return (a*b + c) & 0xffff }),
	493:            ternary("v_perm_b32", permute),
	499:            ternary("v_xad_u32", func(a, b, c uint32) uint32 { return a ^ b + c }),
	513:            ternary("v_and_or_b32", func(a, b, c uint32) uint32 { return a&b | c }),
	514:            ternary("v_or3_b32", func(a, b, c uint32) uint32 { return a | b | c }),
	647:            binary32("v_mul_hi_i32", func(a, b uint32) uint32 { return uint32(int64(int32(a)) * int64(int32(b)) >> 32) }),
	651:            binary32("v_bcnt_u32_b32", func(a, b uint32) uint32 { return uint32(bits.OnesCount32(a)) + b }),
	652:            countBelow("v_mbcnt_lo_u32_b32", 0),
	653:            countBelow("v_mbcnt_hi_u32_b32", 32),
	656:            {"v_lshrrev_b64", "212", func(a, b, _ uint64, _ int) uint64 { return b >> (a & 63) }},
	659:            binary32("v_bfm_b32", func(a, b uint32) uint32 { return (1<<(a&31) - 1) << (b & 31) }),
}

// onParts has the instructions of MGPUSim that are ours in the encoding SDWA, where they work on parts of words.
var onParts = map[uint32]vectorOperation{
	firstVOP1 + 1:  unary("v_mov_b32", func(a uint32) uint32 { return a }),
	firstVOP2 + 6:  binary32("v_mul_i32_i24", func(a, b uint32) uint32 { return uint32((int32(a<<8) >> 8) * (int32(b<<8) >> 8)) }),
	firstVOP2 + 8:  binary32("v_mul_u32_u24", func(a, b uint32) uint32 { return (a & 0xffffff) * (b & 0xffffff) }),
	firstVOP2 + 16: binary32("v_lshrrev_b32", func(a, b uint32) uint32 { return b >> (a & 31) }),
	firstVOP2 + 18: binary32("v_lshlrev_b32", func(a, b uint32) uint32 { return b << (a & 31) }),
	firstVOP2 + 19: binary32("v_and_b32", func(a, b uint32) uint32 { return a & b }),
	firstVOP2 + 20: binary32("v_or_b32", func(a, b uint32) uint32 { return a | b }),
	firstVOP2 + 21: binary32("v_xor_b32", func(a, b uint32) uint32 { return a ^ b }),
	firstVOP2 + 52: binary32("v_add_u32", func(a, b uint32) uint32 { return a + b }),
	firstVOP2 + 53: binary32("v_sub_u32", func(a, b uint32) uint32 { return a - b }),
}

// integerComparison returns the operation of a v_cmp on integers. Each of the three low bits of its opcode accepts one order.
func integerComparison(opcode uint32) (vectorOperation, bool) {
	size, isUnsigned := map[uint32]int{0xa: 16, 0xc: 32, 0xe: 64}[opcode>>4], opcode&8 != 0
	name := "v_cmp_" + strings.Fields("f lt eq le gt ne ge t")[opcode&7] + "_" + map[bool]string{false: "i", true: "u"}[isUnsigned]
	return vectorOperation{name + map[int]string{16: "16", 32: "32", 64: "64"}[size], map[bool]string{false: "011", true: "022"}[size == 64],
		func(a, b, _ uint64, _ int) uint64 {
			order := cmp.Compare(int64(a<<(64-size)), int64(b<<(64-size)))
			if isUnsigned {
				order = cmp.Compare(a<<(64-size), b<<(64-size))
			}
			return uint64(opcode >> (order + 1) & 1)
		}}, size != 0
}

// floatComparison decodes the long encoding of a v_cmp on f32, which may negate its sources or take their absolute values.
// Each of the four low bits of its opcode accepts one order, and the last of those is "unordered".
func floatComparison(call vectorCall, absolute, negated uint32) *instruction {
	name := "v_cmp_" + strings.Fields("f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru")[call.opcode&15] + "_f32_e64"
	return ownInstruction(name, call.size, func(w *wavefront) {
		source := func(i uint32, value uint64) float32 {
			if w.flushesDenormals && isDenormal(value) {
				value = 0
			}
			return math.Float32frombits(uint32(value)&^(absolute>>i&1<<31) ^ negated>>i&1<<31)
		}
		call.run(w, vectorOperation{name, "011", func(a, b, _ uint64, _ int) uint64 {
			x, y := source(0, a), source(1, b)
			return uint64(call.opcode >> slices.Index([]bool{x < y, x == y, x > y, true}, true) & 1)
		}})
	})
}

// A vectorCall is an operation with its operands. The destination of a comparison is a scalar register.
type vectorCall struct {
	opcode, destination, literal uint32
	sources                      [3]uint32
	size                         int
	// parts is the second word of the encoding SDWA, or 0.
	parts uint32
}

func parseVector(low, high uint32) (call vectorCall, isPlain bool) {
	if field(low, 31, 1) == 1 {
		call = vectorCall{opcode: field(low, 16, 10), destination: field(low, 0, 8), size: 8}
		call.sources = [3]uint32{field(high, 0, 9), field(high, 9, 9), field(high, 18, 9)}
		return call, field(low, 8, 8) == 0 && field(high, 27, 5) == 0 // those fields hold the modifiers
	}
	call = vectorCall{opcode: firstVOP2 + field(low, 25, 6), destination: field(low, 17, 8), size: 4, literal: high}
	call.sources = [3]uint32{field(low, 0, 9), codeFirstVGPR + field(low, 9, 8)}
	switch field(low, 25, 6) {
	case 0x3f:
		call.opcode = firstVOP1 + field(low, 9, 8)
	case 0x3e:
		call.opcode, call.destination = field(low, 17, 8), codeVCC
	}
	switch call.sources[0] {
	case codeLiteral:
		call.size = 8
	case codeSDWA:
		call.size, call.parts = 8, high|1<<30 // a reserved bit, so that it is not 0
		call.sources[0] = field(high, 0, 8) + codeFirstVGPR*(1-field(high, 23, 1))
		call.sources[1] -= codeFirstVGPR * field(high, 31, 1)
		if call.opcode < firstVOP2 && field(high, 15, 1) == 1 {
			call.destination = field(high, 8, 7)
		}
		return call, field(high, 20, 2)|field(high, 28, 2) == 0 && (call.opcode < firstVOP2 || field(high, 13, 3) == 0)
	}
	return call, call.sources[0] != codeDPP
}

func decodeVector(low, high uint32) *instruction {
	const readLane, writeLane = 649, 650
	call, isPlain := parseVector(low, high)
	operation, isOurs := ownVector[call.opcode]
	if call.opcode < firstVOP2 {
		operation, isOurs = integerComparison(call.opcode)
	} else if !isOurs && call.parts != 0 {
		operation, isOurs = onParts[call.opcode]
	}
	switch {
	case call.opcode>>4 == 4 && field(low, 31, 1) == 1 && field(low, 15, 1) == 0:
		return floatComparison(call, field(low, 8, 3), field(high, 29, 3))
	case !isPlain:
	case isOurs:
		return ownInstruction(operation.name, call.size, func(w *wavefront) { call.run(w, operation) })
	case call.opcode == readLane:
		return ownInstruction("v_readlane_b32", 8, func(w *wavefront) {
			w.set(call.destination, 1, 0, w.value(call.sources[0], 1, 0, int(w.value(call.sources[1], 1, 0, 0)%lanes)))
		})
	case call.opcode == writeLane:
		return ownInstruction("v_writelane_b32", 8, func(w *wavefront) {
			w.set(codeFirstVGPR+call.destination, 1, int(w.value(call.sources[1], 1, 0, 0)%lanes), w.value(call.sources[0], 1, 0, 0))
		})
	}
	return nil
}

func (c vectorCall) run(w *wavefront, operation vectorOperation) {
	var holding uint64
	words := int(operation.widths[0] - '0')
	w.eachLane(func(lane int) {
		var values [3]uint64
		for i, width := range operation.widths[1:] {
			if values[i] = w.value(c.sources[i], int(width-'0'), c.literal, lane); c.parts != 0 {
				values[i] = selectPart(values[i], field(c.parts, 16+8*i, 3), field(c.parts, 19+8*i, 1) == 1)
			}
		}
		result := operation.compute(values[0], values[1], values[2], lane)
		if holding |= result << lane; words > 0 && c.parts != 0 {
			result = placePart(result, w.value(codeFirstVGPR+c.destination, 1, 0, lane), field(c.parts, 8, 3), field(c.parts, 11, 2))
		}
		w.set(codeFirstVGPR+c.destination, words, lane, result)
	})
	if words == 0 {
		w.set(c.destination, 2, 0, holding)
	}
}

// partOf returns the bits that a selector of SDWA names: one of four bytes, one of two halves, or the word.
func partOf(selector uint32) (lowest, width uint32) {
	return []uint32{0, 8, 16, 24, 0, 16, 0}[selector], []uint32{8, 8, 8, 8, 16, 16, 32}[selector]
}

func selectPart(value uint64, selector uint32, extendsSign bool) uint64 {
	lowest, width := partOf(selector)
	if top := uint32(value) >> lowest << (32 - width); extendsSign {
		return uint64(uint32(int32(top) >> (32 - width)))
	}
	return value >> lowest & (1<<width - 1)
}

func placePart(result, old uint64, selector, unused uint32) uint64 {
	const extendSign, preserve = 1, 2
	lowest, width := partOf(selector)
	mask := uint64(1<<width-1) << lowest
	switch unused {
	case extendSign:
		return selectPart(result<<lowest, selector, true) << lowest & math.MaxUint32
	case preserve:
		return result<<lowest&mask | old&^mask
	}
	return result << lowest & mask
}
