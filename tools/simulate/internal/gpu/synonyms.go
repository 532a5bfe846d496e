package gpu

import (
	"encoding/binary"
	"slices"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// These are VOP3 opcodes.
const (
	firstLongVOP2 = 256 // plus a VOP2 opcode, gives its long encoding
	opcodeMulLo   = 645 // v_mul_lo_u32, which has two sources
	opcodePkMov   = 947 // v_pk_mov_b32
)

// hasLongSynonym reports whether a VOP2 instruction has a long encoding that only frees its second
// source from being a vector register. Those with a third operand in VCC or a literal do not.
func hasLongSynonym(opcode insts.Opcode) bool {
	_, isAllowed := allowed[insts.VOP2][opcode]
	_, hasOwnRule := allowed[insts.VOP3a][firstLongVOP2+opcode]
	const firstWithThirdOperand, lastWithThirdOperand = 23, 30
	return isAllowed && !hasOwnRule && (opcode < firstWithThirdOperand || opcode > lastWithThirdOperand)
}

// decodeSynonym decodes two encodings that MGPUSim lacks and that clang uses in the simplest
// kernels. Each means exactly what another instruction means, so MGPUSim runs that one.
// It returns nil for any other code.
func decodeSynonym(low, high uint32) *instruction {
	const encodingVOP3 = 0x34
	if field(low, 26, 6) != encodingVOP3 {
		return nil
	}
	opcode := insts.Opcode(field(low, 16, 10))
	switch short := opcode - firstLongVOP2; {
	case opcode == opcodePkMov && movesPair(low, high):
		const opcodeMov = 1
		return respell(low, high, insts.VOP1, opcodeMov, rule{name: "v_pk_mov_b32", types: types{b64, b64}})
	case hasLongSynonym(short) && field(low, 8, 8) == 0 && field(high, 27, 5) == 0:
		// Those two fields hold all the modifiers.
		return respell(low, high, insts.VOP2, short, allowed[insts.VOP2][short])
	}
	return nil
}

// movesPair reports whether a v_pk_mov_b32 copies one register pair as it is, or clears a pair.
func movesPair(low, high uint32) bool {
	const codeZero, firstVGPR, lowThenHigh = 128, 256, 0b10
	source := field(high, 0, 9)
	isPair := source < codeLastSGPR || source >= firstVGPR
	modifiers := []uint32{field(low, 8, 3), field(low, 15, 1), field(high, 29, 3)}
	return source == field(high, 9, 9) && slices.Max(modifiers) == 0 && (source == codeZero || isPair && field(low, 11, 2) == lowThenHigh)
}

// respell has MGPUSim decode the destination and two sources of a VOP3 encoding, and gives them to
// another instruction.
func respell(low, high uint32, format insts.FormatType, opcode insts.Opcode, r rule) *instruction {
	const encodingAndDestination = 0xfc0000ff
	code := binary.LittleEndian.AppendUint32(nil, low&encodingAndDestination|opcodeMulLo<<16)
	inst, err := disassemble(binary.LittleEndian.AppendUint32(code, field(high, 0, 18)))
	if err != nil || inst.Src0 == nil || inst.Src1 == nil {
		return nil
	}
	inst.Format = insts.FormatTable[format]
	inst.InstType = &insts.InstType{InstName: r.name, Opcode: opcode, Format: inst.Format, ExeUnit: insts.ExeUnitVALU}
	return &instruction{Inst: inst, rule: r}
}
