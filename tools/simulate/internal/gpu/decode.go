package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// An instruction is one that MGPUSim has decoded and that may run.
type instruction struct {
	*insts.Inst
	rule
	// wrongResult is a scalar register that MGPUSim leaves with a wrong value, or nil.
	wrongResult *insts.Operand
}

// sources returns the source operands. A multiply-add that accumulates reads its destination third.
func (in *instruction) sources() [3]*insts.Operand {
	if in.Src2 == nil {
		return [3]*insts.Operand{in.Src0, in.Src1, in.Dst}
	}
	return [3]*insts.Operand{in.Src0, in.Src1, in.Src2}
}

var disassembler = sync.OnceValue(func() *insts.Disassembler {
	d := insts.NewDisassembler()
	d.IsCDNA3 = true
	return d
})

// disassemble decodes eight bytes. MGPUSim panics at some encodings that it does not know.
func disassemble(code []byte) (inst *insts.Inst, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("its format or one of its operands is unknown")
		}
	}()
	return disassembler().Decode(code)
}

// decode returns the instruction that code starts with, or says why it may not run.
func decode(code []byte) (*instruction, error) {
	var padded [8]byte
	copy(padded[:], code)
	low, high := binary.LittleEndian.Uint32(padded[:]), binary.LittleEndian.Uint32(padded[4:])
	if in := decodeOwn(low, high); in != nil {
		return in, nil
	}
	in := decodeSynonym(low, high)
	if in == nil {
		inst, err := disassemble(padded[:])
		if err != nil {
			return nil, fmt.Errorf("the simulator lacks the instruction %08X: %w", low, err)
		}
		rule, found := allowed[inst.FormatType][inst.Opcode]
		if !found {
			return nil, fmt.Errorf("the simulator lacks the instruction %s (%08X), or computes it wrongly", strings.TrimSpace(inst.InstName), low)
		}
		in = &instruction{Inst: inst, rule: rule}
	}
	err := in.checkEncoding(low, high)
	if err == nil {
		err = in.typeOperands()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: refused: the simulator mishandles %w", in.name, err)
	}
	return in, nil
}

// checkEncoding looks at the bits that MGPUSim ignores or misreads.
func (in *instruction) checkEncoding(low, high uint32) error {
	if in.wrongSCC {
		in.wrongResult = insts.NewRegOperand(codeSCC, insts.SCC, 1)
	}
	if in.ByteSize > 8 {
		return errors.New("a literal that two operands share")
	}
	switch in.FormatType {
	case insts.VOP2:
		if in.IsSdwa {
			return errors.New("SDWA")
		}
	case insts.VOP3a, insts.VOP3b:
		return in.checkModifiers(low)
	case insts.SMEM:
		if field(low, 14, 1) != 0 || field(high, 20, 1) != 0 || !in.Imm && high > codeLastSGPR {
			return errors.New("this form of offset")
		}
		return checkRegister(in.Data)
	case insts.DS:
		if field(low, 16, 1) != 0 || field(low, 25, 1) != 0 {
			return errors.New("GDS and accumulation registers")
		}
	case insts.FLAT:
		return in.checkFlat(low, high)
	}
	return nil
}

func (in *instruction) checkModifiers(low uint32) error {
	if in.Clamp || in.Omod != 0 {
		return errors.New("clamping and output modifiers")
	}
	switch {
	case in.wrongCarry:
		// MGPUSim takes the carry's register for modifiers, and never writes it.
		in.wrongResult = insts.NewSRegOperand(int(field(low, 8, 7)), 0, 2)
		in.Abs = 0
	case in.FormatType == insts.VOP3a && field(low, 11, 4) != 0:
		return errors.New("op_sel")
	}
	for i, t := range in.types[1:] {
		if (in.Abs|in.Neg)>>i&1 != 0 && t != f32 && t != f64 {
			return errors.New("source modifiers")
		}
	}
	return nil
}

func (in *instruction) checkFlat(low, high uint32) error {
	const segmentFlat, segmentScratch, noBase = 0, 1, 0x7f
	switch segment := field(low, 14, 2); {
	case segment == segmentScratch || field(low, 13, 1) != 0 || field(high, 23, 1) != 0:
		return errors.New("scratch memory, loads into LDS and accumulation registers")
	case segment == segmentFlat:
		// A flat access has no scalar base. MGPUSim would take its empty field for s[0:1].
		in.SAddr.IntValue, in.Addr.RegCount = noBase, 2
	case in.SAddr.IntValue != noBase && in.SAddr.IntValue >= codeLastSGPR:
		return errors.New("a base that is not in a general register")
	}
	return nil
}

// typeOperands gives each operand the width of its type. MGPUSim's decoder has some widths wrong,
// and widens a constant in one way for every type.
func (in *instruction) typeOperands() error {
	for i, operand := range []*insts.Operand{in.Dst, in.Src0, in.Src1, in.Src2} {
		t := in.types[i]
		if t == none || operand == nil && i == 3 && in.FormatType == insts.VOP2 {
			continue
		}
		if operand == nil {
			return errors.New("one of its operands")
		}
		if operand.OperandType != insts.RegOperand {
			*operand = *insts.NewIntOperand(operand.Code, int64(constantBits(operand, t)))
			continue
		}
		if operand.RegCount = 1; t.is64() {
			operand.RegCount = 2
		}
		if i == 0 && isFlatScratch(operand) {
			continue
		}
		if err := checkRegister(operand); err != nil {
			return err
		}
	}
	if in.SDst != nil {
		return checkRegister(in.SDst)
	}
	return nil
}

func constantBits(operand *insts.Operand, t operandType) uint64 {
	var bits uint64
	switch literal := operand.OperandType == insts.LiteralConstant; {
	case operand.OperandType == insts.IntOperand:
		bits = uint64(operand.IntValue)
	case literal && t == f64:
		bits = uint64(operand.LiteralConstant) << 32
	case literal && t == i64:
		bits = uint64(int32(operand.LiteralConstant))
	case literal:
		bits = uint64(operand.LiteralConstant)
	case t.is64():
		bits = math.Float64bits(operand.FloatValue)
	default:
		bits = uint64(math.Float32bits(float32(operand.FloatValue)))
	}
	if t.is64() {
		return bits
	}
	return bits & math.MaxUint32
}

// checkRegister allows the registers that MGPUSim reads and writes correctly.
func checkRegister(operand *insts.Operand) error {
	register := operand.Register
	special := [][2]int{{codeVCC, 1}, {codeVCC, 2}, {codeM0, 1}, {codeEXEC, 2}}
	if register.IsVReg() || register.IsSReg() || slices.Contains(special, [2]int{operand.Code, operand.RegCount}) {
		return nil
	}
	return fmt.Errorf("the register %s", register.Name)
}
