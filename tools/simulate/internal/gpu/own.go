package gpu

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// The simulator computes some instructions itself, because MGPUSim lacks them. AMD's "MI200 Instruction Set Architecture"
// defines each, and its encoding.

// These are operand codes.
const (
	codeSDWA      = 249
	codeDPP       = 250
	codeLiteral   = 255
	codeFirstVGPR = 256
)

// decodeOwn returns the instruction in two words if it is one of ours, and otherwise nil.
func decodeOwn(low, high uint32) *instruction {
	switch {
	case field(low, 31, 1) == 0, field(low, 26, 6) == 0x34:
		return decodeVector(low, high)
	case field(low, 26, 6) == 0x36:
		return decodeLocal(low, high)
	case field(low, 26, 6) == 0x37:
		return decodeGlobal(low, high)
	case field(low, 26, 6) == 0x38 && slices.Contains([]uint32{40, 41, 62, 63}, field(low, 18, 7)):
		return ownInstruction("a write-back or an invalidation of a cache", 8, func(*wavefront) {}) // there are no caches
	case field(low, 30, 2) == 2:
		return decodeScalar(low, high)
	}
	return nil
}

func ownInstruction(name string, size int, run func(*wavefront)) *instruction {
	return &instruction{Inst: &insts.Inst{ByteSize: size}, rule: rule{name: name, sequence: run}}
}

// eachLane calls visit for each lane that is on, in order.
func (w *wavefront) eachLane(visit func(lane int)) {
	for on := w.EXEC(); on != 0; on &= on - 1 {
		visit(bits.TrailingZeros64(on))
	}
}

func (w *wavefront) vgpr(register uint32, lane int) []byte {
	return w.VRegFile[lane*laneBytes+4*int(register):]
}

// value returns an operand of one or two words.
func (w *wavefront) value(code uint32, words int, literal uint32, lane int) uint64 {
	switch {
	case code > 128+64 && code <= 128+80:
		return uint64(128+64-int64(code)) & (1<<(32*words) - 1)
	case code >= 128 && code <= 128+64:
		return uint64(code - 128)
	case code >= 240 && code <= 247:
		number := []float64{0.5, -0.5, 1, -1, 2, -2, 4, -4}[code-240]
		return map[int]uint64{1: uint64(math.Float32bits(float32(number))), 2: math.Float64bits(number)}[words]
	case code == codeLiteral && (words == 1 || int32(literal) >= 0):
		return uint64(literal)
	case words == 2:
		return uint64(w.word(code, lane)) | uint64(w.word(code+1, lane))<<32
	}
	return uint64(w.word(code, lane))
}

var errOperand = errors.New("refused: the simulator mishandles one of its operands")

func (w *wavefront) word(code uint32, lane int) uint32 {
	if code >= codeFirstVGPR {
		return binary.LittleEndian.Uint32(w.vgpr(code-codeFirstVGPR, lane))
	}
	w.read(int(code))
	switch {
	case code <= codeLastSGPR:
		return binary.LittleEndian.Uint32(w.SRegFile[4*code:])
	case code&^1 == codeVCC:
		return uint32(w.Wavefront.VCC() >> (code & 1 * 32))
	case code&^1 == codeEXEC:
		return uint32(w.EXEC() >> (code & 1 * 32))
	}
	panic(errOperand)
}

// set writes a register of one or two words.
func (w *wavefront) set(code uint32, words int, lane int, value uint64) {
	for i := range uint32(words) {
		word, at := uint32(value>>(32*i)), code+i
		replace := func(pair uint64) uint64 { return pair&^(math.MaxUint32<<(at&1*32)) | uint64(word)<<(at&1*32) }
		switch {
		case at >= codeFirstVGPR:
			binary.LittleEndian.PutUint32(w.vgpr(at-codeFirstVGPR, lane), word)
			continue
		case at <= codeLastSGPR:
			binary.LittleEndian.PutUint32(w.SRegFile[4*at:], word)
		case at&^1 == codeVCC:
			w.Wavefront.SetVCC(replace(w.Wavefront.VCC()))
		case at&^1 == codeEXEC:
			w.SetEXEC(replace(w.EXEC()))
		default:
			panic(errOperand)
		}
		w.written(int(at))
	}
}

func asBit(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// firstOne returns the place of the lowest bit that is set, or -1.
func firstOne(x uint64) uint64 {
	if x == 0 {
		return math.MaxUint32
	}
	return uint64(bits.TrailingZeros64(x))
}
