package gpu

import (
	"debug/elf"
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/emu/cdna3"
)

// assemble returns the machine code that clang makes of each piece of assembly, which may have
// 64 bytes. The encodings thus owe nothing to the decoder under test.
func assemble(t *testing.T, pieces []string) [][]byte {
	t.Helper()
	const size = 64
	object := filepath.Join(t.TempDir(), "code.o")
	clang := exec.Command("clang-15", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-c", "-x", "assembler", "-", "-o", object)
	clang.Stdin = strings.NewReader(strings.Join(pieces, "\n.p2align 6\n") + "\n.p2align 6\n")
	if output, err := clang.CombinedOutput(); err != nil {
		t.Fatalf("%v, which tools/setup.sh installs: %v\n%s", clang, err, output)
	}
	file, err := elf.Open(object)
	must(t, err)
	text, err := file.Section(".text").Data()
	must(t, err)
	must(t, file.Close())
	if len(text) != size*len(pieces) {
		t.Fatalf("%d pieces gave %d bytes of code", len(pieces), len(text))
	}
	code := make([][]byte, len(pieces))
	for i := range code {
		code[i] = text[size*i:][:size]
	}
	return code
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A machine is one wavefront with all its lanes on, its LDS, and some device memory.
type machine struct {
	*wavefront
	alu emu.ALU
	// global is the device memory at address. It and the LDS start with each byte equal to its offset.
	global  []byte
	address uint64
}

func newMachine() *machine {
	var memory Memory
	m := &machine{wavefront: newWavefront(), alu: cdna3.NewALU(storage{&memory}), global: counting(0, 256)}
	m.address = memory.place(m.global, true)
	m.memory, m.lds = &memory, counting(0, 256)
	m.alu.SetLDS(m.lds)
	m.SetEXEC(1<<lanes - 1)
	return m
}

func counting(first, count int) []byte {
	data := make([]byte, count)
	for i := range data {
		data[i] = byte(first + i)
	}
	return data
}

// run runs the instruction at the program counter, which counts from the start of code.
func (m *machine) run(code []byte) error {
	in, err := decode(code[m.PC():])
	if err != nil {
		return err
	}
	return m.step(m.alu, in)
}

// registers returns a lane's vector registers from an index on, or the scalar ones for lane -1.
func (m *machine) registers(lane, index int) []byte {
	if lane < 0 {
		return m.SRegFile[4*index:]
	}
	return m.VRegFile[lane*laneBytes+4*index:]
}

const scalar = -1

func (m *machine) pair(lane, index int) uint64 {
	return binary.LittleEndian.Uint64(m.registers(lane, index))
}

func (m *machine) setPair(lane, index int, value uint64) {
	binary.LittleEndian.PutUint64(m.registers(lane, index), value)
}
