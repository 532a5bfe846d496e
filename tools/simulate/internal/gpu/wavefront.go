package gpu

import (
	"errors"
	"fmt"
	"iter"

	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

const (
	lanes     = 64
	laneBytes = 256 * 4 // the vector registers of one lane
)

// These are the operand codes of scalar registers.
const (
	codeLastSGPR = 101
	codeVCC      = 106
	codeM0       = 124
	codeEXEC     = 126
	codeSCC      = 253
)

// A wavefront is MGPUSim's registers, with a record of those that it has left wrong.
type wavefront struct {
	*emu.Wavefront
	current          *instruction
	flushesDenormals bool
	// memory and lds are for the instructions that the simulator computes itself.
	memory *Memory
	lds    []byte
	// sleeps is set by s_sleep, which lets the other wavefronts of the block run.
	sleeps bool
	// wrong names, by a scalar register's operand code, the instruction that left it with a wrong
	// value. Clang seldom uses such a side result, so only reading it is refused.
	wrong [256]string
}

func newWavefront() *wavefront {
	w := &wavefront{Wavefront: emu.NewWavefront(nil)}
	w.SRegFile, w.VRegFile = undefined(uint64(len(w.SRegFile))), undefined(uint64(len(w.VRegFile)))
	return w
}

// step runs one instruction, or says why its result would not be the hardware's.
func (w *wavefront) step(alu emu.ALU, in *instruction) (err error) {
	defer func() {
		// The ALU and its storage report errors by panicking.
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", in.name, err)
		}
	}()
	w.current = in
	w.SetPC(w.PC() + uint64(in.ByteSize))
	if in.sequence != nil {
		in.sequence(w)
		return nil
	}
	if err := w.checkSources(); err != nil {
		return err
	}
	alu.Run(w)
	if in.wrongResult != nil {
		for _, code := range scalarCodes(in.wrongResult) {
			w.wrong[code] = in.name
		}
	}
	return w.checkResult()
}

// activeLanes yields the lanes that the current instruction computes.
func (w *wavefront) activeLanes() iter.Seq[int] {
	return func(yield func(int) bool) {
		if w.current.ExeUnit == insts.ExeUnitScalar {
			yield(0)
			return
		}
		for lane := range lanes {
			if w.EXEC()>>lane&1 != 0 && !yield(lane) {
				return
			}
		}
	}
}

var errFlush = errors.New("refused: the hardware flushes this denormal to zero, and the simulator does not")

func (w *wavefront) flushes(t operandType) bool {
	return t == f32 && (w.flushesDenormals || w.current.alwaysFlushes)
}

func (w *wavefront) checkSources() error {
	in := w.current
	if in.guard == nil && !in.usesF32() {
		return nil
	}
	for lane := range w.activeLanes() {
		var values sources
		for i, operand := range in.sources() {
			if in.types[1+i] == none {
				continue
			}
			if values[i] = w.ReadOperand(operand, lane); w.flushes(in.types[1+i]) && isDenormal(values[i]) {
				return errFlush
			}
		}
		if in.guard == nil {
			continue
		}
		if err := in.guard(values); err != nil {
			return fmt.Errorf("refused: %w", err)
		}
	}
	return nil
}

func (w *wavefront) checkResult() error {
	if w.flushes(w.current.types[0]) {
		for lane := range w.activeLanes() {
			if isDenormal(w.ReadOperand(w.current.Dst, lane)) {
				return errFlush
			}
		}
	}
	return nil
}

// scalarCodes returns the operand codes of the scalar registers that an operand covers.
func scalarCodes(operand *insts.Operand) []int {
	if operand.OperandType != insts.RegOperand || operand.Register.IsVReg() {
		return nil
	}
	codes := make([]int, max(1, operand.RegCount))
	for i := range codes {
		codes[i] = operand.Code + i
	}
	return codes
}

func (w *wavefront) read(codes ...int) {
	for _, code := range codes {
		if w.wrong[code] != "" {
			panic(fmt.Errorf("refused: it reads a side result of %s, which the simulator computes wrongly", w.wrong[code]))
		}
	}
}

func (w *wavefront) written(codes ...int) {
	for _, code := range codes {
		w.wrong[code] = ""
	}
}

// The ALU calls the methods below, through emu.InstEmuState.

func (w *wavefront) Inst() *insts.Inst { return w.current.Inst }

func (w *wavefront) ReadOperand(operand *insts.Operand, lane int) uint64 {
	w.read(scalarCodes(operand)...)
	return w.Wavefront.ReadOperand(operand, lane)
}

func (w *wavefront) WriteOperand(operand *insts.Operand, lane int, value uint64) {
	// A kernel that calls a function sets up flat scratch. No allowed instruction reads it.
	if !isFlatScratch(operand) {
		w.written(scalarCodes(operand)...)
		w.Wavefront.WriteOperand(operand, lane, value)
	}
}

func (w *wavefront) WriteOperandBytes(operand *insts.Operand, lane int, data []byte) {
	w.written(scalarCodes(operand)...)
	w.Wavefront.WriteOperandBytes(operand, lane, data)
}

func (w *wavefront) VCC() uint64 {
	w.read(codeVCC, codeVCC+1)
	return w.Wavefront.VCC()
}

func (w *wavefront) SetVCC(value uint64) {
	w.written(codeVCC, codeVCC+1)
	w.Wavefront.SetVCC(value)
}

func (w *wavefront) SCC() byte {
	w.read(codeSCC)
	return w.Wavefront.SCC()
}

func (w *wavefront) SetSCC(value byte) {
	w.written(codeSCC)
	w.Wavefront.SetSCC(value)
}

func isFlatScratch(operand *insts.Operand) bool {
	return operand.Register.RegType == insts.FlatSratchLo || operand.Register.RegType == insts.FlatSratchHi
}

// The ALU leaves the order of execution to its caller, so these four instructions are ours.

func (w *wavefront) end() { w.Completed = true }

func (w *wavefront) waitAtBarrier() { w.AtBarrier = true }

func (w *wavefront) jump() { w.SetPC(w.ReadOperand(w.current.Src0, 0)) }

func (w *wavefront) call() {
	returnAddress := w.PC()
	w.jump()
	w.WriteOperand(w.current.Dst, 0, returnAddress)
}
