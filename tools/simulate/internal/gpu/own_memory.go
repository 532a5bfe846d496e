package gpu

import (
	"encoding/binary"
	"fmt"
	"math"
)

// An access reads or changes some bytes of memory for one lane.
type access struct {
	name string
	size int
	// change returns the new value from the old one and up to two operands. It is nil for a load.
	change func(old, a, b uint64) uint64
	// returns is set if the old value goes to the destination, and extendsSign if that is a narrow signed one.
	returns, extendsSign bool
}

func load(name string, size int, extendsSign bool) access {
	return access{name, size, nil, true, extendsSign}
}

func store(name string, size int) access { return access{name: name, size: size, change: replace} }

func replace(_, a, _ uint64) uint64 { return a }

// atomics has what both memories can do to a word, by the name for LDS and by the name for global memory.
var atomics = []struct {
	local, global             string
	localOpcode, globalOpcode uint32
	change                    func(old, a, b uint64) uint64
}{
	{"add_u32", "add", 0, 66, func(old, a, _ uint64) uint64 { return old + a }},
	{"sub_u32", "sub", 1, 67, func(old, a, _ uint64) uint64 { return old - a }},
	{"inc_u32", "inc", 3, 75, func(old, a, _ uint64) uint64 { return (old + 1) * asBit(old < a) }},
	{"dec_u32", "dec", 4, 76, func(old, a, _ uint64) uint64 { return min(old-1, a) }},
	{"min_i32", "smin", 5, 68, func(old, a, _ uint64) uint64 { return uint64(min(int32(old), int32(a))) }},
	{"max_i32", "smax", 6, 70, func(old, a, _ uint64) uint64 { return uint64(max(int32(old), int32(a))) }},
	{"min_u32", "umin", 7, 69, func(old, a, _ uint64) uint64 { return min(old, a) }},
	{"max_u32", "umax", 8, 71, func(old, a, _ uint64) uint64 { return max(old, a) }},
	{"and_b32", "and", 9, 72, func(old, a, _ uint64) uint64 { return old & a }},
	{"or_b32", "or", 10, 73, func(old, a, _ uint64) uint64 { return old | a }},
	{"xor_b32", "xor", 11, 74, func(old, a, _ uint64) uint64 { return old ^ a }},
	{"add_f32", "add_f32", 21, 77, func(old, a, _ uint64) uint64 { return uint64(math.Float32bits(asF32(old) + asF32(a))) }},
}

func swapIfEqual(old, replacement, expected uint64) uint64 {
	if old == expected {
		return replacement
	}
	return old
}

var ownLocal, ownGlobal = accesses()

func accesses() (local, global map[uint32]access) {
	compareFirst := func(old, a, b uint64) uint64 { return swapIfEqual(old, b, a) }
	local = map[uint32]access{
		31: store("ds_write_b16", 2), 77: store("ds_write_b64", 8), 118: load("ds_read_b64", 8, false),
		57: load("ds_read_i8", 1, true), 58: load("ds_read_u8", 1, false), 59: load("ds_read_i16", 2, true), 60: load("ds_read_u16", 2, false),
		45: {"ds_wrxchg_rtn_b32", 4, replace, true, false}, 48: {"ds_cmpst_rtn_b32", 4, compareFirst, true, false},
	}
	global = map[uint32]access{
		19: load("global_load_sshort", 2, true), 24: store("global_store_byte", 1), 26: store("global_store_short", 2),
		25: {name: "global_store_byte_d16_hi", size: 1, change: func(_, a, _ uint64) uint64 { return a >> 16 }},
		27: {name: "global_store_short_d16_hi", size: 2, change: func(_, a, _ uint64) uint64 { return a >> 16 }},
		64: store("global_atomic_swap", 4), 65: {name: "global_atomic_cmpswap", size: 4, change: swapIfEqual},
		97: {name: "global_atomic_cmpswap_x2", size: 8, change: swapIfEqual},
		98: {name: "global_atomic_add_x2", size: 8, change: atomics[0].change},
	}
	const returning = 32
	for _, a := range atomics {
		local[a.localOpcode] = access{name: "ds_" + a.local, size: 4, change: a.change}
		local[a.localOpcode+returning] = access{"ds_" + a.local[:len(a.local)-3] + "rtn_" + a.local[len(a.local)-3:], 4, a.change, true, false}
		global[a.globalOpcode] = access{name: "global_atomic_" + a.global, size: 4, change: a.change}
	}
	return local, global
}

// run does the access for each lane in turn. The operands are vector registers.
func (a access) run(w *wavefront, first, second, destination uint32, memory func(lane int) []byte) {
	words := (a.size + 3) / 4
	w.eachLane(func(lane int) {
		var buffer [8]byte
		data := memory(lane)
		copy(buffer[:], data)
		old := binary.LittleEndian.Uint64(buffer[:])
		if a.change != nil {
			operand := func(register uint32) uint64 {
				return w.value(codeFirstVGPR+min(register, 255-uint32(words)), words, 0, lane)
			}
			copy(data, binary.LittleEndian.AppendUint64(nil, a.change(old, operand(first), operand(second))))
		}
		if shift := 64 - 8*a.size; a.extendsSign {
			old = uint64(int64(old<<shift) >> shift)
		}
		if a.returns {
			w.set(codeFirstVGPR+destination, words, lane, old)
		}
	})
}

func decodeLocal(low, high uint32) *instruction {
	const backwardPermute = 63
	opcode, offset, address := field(low, 17, 8), uint64(field(low, 0, 16)), codeFirstVGPR+field(high, 0, 8)
	a, isOurs := ownLocal[opcode]
	switch {
	case field(low, 16, 1)|field(low, 25, 1) != 0: // GDS and accumulation registers
	case opcode == backwardPermute:
		return ownInstruction("ds_bpermute_b32", 8, func(w *wavefront) {
			var offered [lanes]uint64 // a lane that is off offers 0
			w.eachLane(func(lane int) { offered[lane] = w.value(codeFirstVGPR+field(high, 8, 8), 1, 0, lane) })
			w.eachLane(func(lane int) {
				w.set(codeFirstVGPR+field(high, 24, 8), 1, lane, offered[(w.value(address, 1, 0, lane)+offset)/4%lanes])
			})
		})
	case isOurs:
		return ownInstruction(a.name, 8, func(w *wavefront) {
			a.run(w, field(high, 8, 8), field(high, 16, 8), field(high, 24, 8), func(lane int) []byte {
				at := uint64(uint32(w.value(address, 1, 0, lane) + offset))
				if at+uint64(a.size) > uint64(len(w.lds)) {
					panic(fmt.Errorf("wild memory access: %d bytes at offset %d of %d bytes of LDS", a.size, at, len(w.lds)))
				}
				return w.lds[at:][:a.size]
			})
		})
	}
	return nil
}

func decodeGlobal(low, high uint32) *instruction {
	const segmentFlat, segmentScratch, noBase, firstAtomic = 0, 1, 0x7f, 64
	opcode, segment, base := field(low, 18, 7), field(low, 14, 2), field(high, 16, 7)
	a, isOurs := ownGlobal[opcode]
	if !isOurs || segment == segmentScratch || field(low, 13, 1)|field(high, 23, 1) != 0 {
		return nil
	}
	a.returns = a.returns || opcode >= firstAtomic && field(low, 16, 1) == 1
	offset, address, data := uint64(int32(low<<19)>>19), codeFirstVGPR+field(high, 0, 8), field(high, 8, 8)
	return ownInstruction(a.name, 8, func(w *wavefront) {
		a.run(w, data, data+uint32(a.size+3)/4, field(high, 24, 8), func(lane int) []byte {
			at := w.value(address, 2, 0, lane)
			if segment != segmentFlat && base != noBase {
				at = w.value(base, 2, 0, lane) + w.value(address, 1, 0, lane)
			}
			bytes, err := w.memory.forKernel(at+offset, uint64(a.size), a.change != nil)
			if err != nil {
				panic(err)
			}
			return bytes
		})
	})
}
