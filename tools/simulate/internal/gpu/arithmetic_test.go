package gpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// A constant is an operand as it is written, and its bits.
type constant struct {
	text string
	bits uint64
}

// A trial is one way to write an instruction. Register pair 2*i holds operand i, with the
// destination as operand 0, unless the operand is among the constants. Every flag is in SCC or VCC.
type trial struct {
	rule
	format    insts.FormatType
	constants map[int]constant
	negated   int // the source that is written as -|x|, or 0
}

func (c trial) isScalar() bool     { return c.name[0] == 's' }
func (c trial) isComparison() bool { return strings.Contains(c.name, "_cmp_") }

// isMask reports whether an operand is the flags of all lanes.
func (c trial) isMask(i int) bool {
	return i == 0 && c.isComparison() || i == 3 && c.types[3] == b64 && !c.wrongCarry
}

func (c trial) operand(i int) string {
	text := fmt.Sprintf("%c%d", c.name[0], 2*i)
	if c.types[i].is64() {
		text = fmt.Sprintf("%c[%d:%d]", c.name[0], 2*i, 2*i+1)
	}
	switch constant, found := c.constants[i]; {
	case found:
		return constant.text
	case c.isMask(i):
		return "vcc"
	case i > 0 && i == c.negated:
		return "-|" + text + "|"
	}
	return text
}

func (c trial) accumulates() bool { return strings.HasSuffix(c.name, "mac_f32") }

func (c trial) assembly() string {
	var operands []string
	for i, t := range c.types {
		if t != none && (i < 3 || !c.accumulates()) || i == 0 && c.format == insts.VOPC {
			operands = append(operands, c.operand(i))
		}
	}
	if strings.Contains(c.name, "_co_") || c.wrongCarry {
		operands = slices.Insert(operands, 1, "vcc")
	}
	switch c.name {
	case "v_cndmask_b32", "v_addc_co_u32", "v_subb_co_u32", "v_subbrev_co_u32":
		operands = append(operands, "vcc")
	case "v_madmk_f32":
		operands[2], operands[3] = operands[3], operands[2]
	}
	return c.name + " " + strings.Join(operands, ", ")
}

// trialsOf writes an instruction with registers, with each kind of constant, and with modifiers.
func trialsOf(format insts.FormatType, r rule) []trial {
	if r.name == "v_madmk_f32" || r.name == "v_madak_f32" {
		return []trial{{rule: r, format: format, constants: map[int]constant{3: {"0x40400000", 0x40400000}}}}
	}
	isVOP3 := format == insts.VOP3a || format == insts.VOP3b
	base := trial{rule: r, format: format}
	trials := []trial{base}
	for i := 1; i < len(r.types) && r.types[i] != none && !base.isMask(i); i++ {
		if i > 1 && !isVOP3 && !base.isScalar() {
			break
		}
		constants := []constant{{"-3", 0xfffffffd}, {"5", 5}, {"2.0", 0x40000000}}
		literal := constant{"0x87654321", 0x87654321}
		if r.types[i].is64() {
			constants = []constant{{"-3", 1<<64 - 3}, {"5", 5}, {"2.0", 0x4000000000000000}}
			literal = constant{"0x47654321", 0x47654321}
		}
		if r.types[i] == f64 {
			literal.bits <<= 32
		}
		// An instruction can read VCC or a literal, but not both.
		if !isVOP3 && !strings.HasSuffix(base.assembly(), "vcc") {
			constants = append(constants, literal)
		}
		for _, c := range constants {
			trials = append(trials, trial{rule: r, format: format, constants: map[int]constant{i: c}})
		}
		if isVOP3 && (r.types[i] == f32 || r.types[i] == f64) {
			trials = append(trials, trial{rule: r, format: format, negated: i})
		}
	}
	return trials
}

var (
	edgeIntegers = []uint64{0, 1, 2, 31, 32, 63, 64, 0x80004, 0x10001c, 0x7fffff, 0x800000, 0x1000001, 0x7fffffff, 0x80000000, 0xffffffff, 1 << 32, 1 << 63, 1<<64 - 1}
	edgeFloats   = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -3.5, 0.1, 1e-20, 1e-40, 1e-310, 3e9, -3e9, 5e9, 3e38, math.Inf(1), math.Inf(-1), math.NaN()}
)

func randomValue(random *rand.Rand, t operandType) uint64 {
	value, number := random.Uint64()>>random.IntN(64), random.NormFloat64()*100
	if random.IntN(2) == 0 {
		value, number = edgeIntegers[random.IntN(len(edgeIntegers))], edgeFloats[random.IntN(len(edgeFloats))]
	}
	switch t {
	case f32:
		return fromF32(float32(number))
	case f64:
		return math.Float64bits(number)
	}
	return cut(t, value)
}

func cut(t operandType, value uint64) uint64 {
	if t.is64() {
		return value
	}
	return value & math.MaxUint32
}

func same(t operandType, a, b uint64) bool {
	bothNaN := t == f32 && math.IsNaN(wide(a)) && math.IsNaN(wide(b)) || t == f64 && math.IsNaN(asF64(a)) && math.IsNaN(asF64(b))
	return bothNaN || cut(t, a) == cut(t, b)
}

// compare runs a trial once on random values, in one lane, and reports whether it was allowed to run.
func (c trial) compare(t *testing.T, m *machine, code []byte, random *rand.Rand) bool {
	t.Helper()
	active, flag := random.IntN(lanes), random.IntN(2) == 0
	lane := active
	if c.isScalar() {
		lane = scalar
	}
	m.SetPC(0)
	m.SetEXEC(1 << active)
	m.SetVCC(bit(flag) << active)
	m.SetSCC(byte(bit(flag)))

	var values [4]uint64
	for i, kind := range c.types {
		// The register after a 32-bit operand is filled too, and must be neither read nor written.
		values[i] = randomValue(random, kind)
		m.setPair(lane, 2*i, values[i]|^cut(kind, math.MaxUint64))
		if constant, found := c.constants[i]; found {
			values[i] = constant.bits
		} else if i > 0 && i == c.negated {
			values[i] |= cut(kind, math.MaxUint64)>>1 + 1
		}
	}
	if c.accumulates() {
		values[3] = values[0]
	}
	idle := (active + 1) % lanes
	idleBefore := m.pair(idle, 0)

	if err := m.run(code); err != nil {
		if !strings.Contains(err.Error(), "refused") {
			t.Fatalf("%s: %v", c.assembly(), err)
		}
		return false
	}
	in := input{values[1], values[2], values[3], flag}
	want := onHost(c.name)(in)
	got := output{m.pair(lane, 0), m.Wavefront.VCC()>>active&1 != 0}
	if c.isScalar() {
		got.flag = m.Wavefront.SCC() != 0
	}
	valueRight := c.isComparison() || same(c.types[0], got.value, want.value) && (c.types[0].is64() || got.value>>32 == math.MaxUint32)
	flagRight := got.flag == want.flag || m.wrong[codeSCC] != "" || m.wrong[codeVCC] != ""
	if !valueRight || !flagRight || m.pair(idle, 0) != idleBefore {
		t.Fatalf("%s of %#v gave %#v, and the host %#v", c.assembly(), in, got, want)
	}
	return true
}

func TestArithmeticIsTheHosts(t *testing.T) {
	var trials []trial
	var pieces []string
	for format, rules := range allowed {
		for opcode, r := range rules {
			if onHost(r.name) != nil {
				trials = append(trials, trialsOf(format, r)...)
			}
			// Only the long encoding can hold a constant as its second source.
			if format == insts.VOP2 && hasLongSynonym(opcode) {
				trials = append(trials, trial{rule: r, format: format, constants: map[int]constant{2: {"-4.0", 0xc0800000}}})
			}
		}
	}
	for _, c := range trials {
		pieces = append(pieces, c.assembly())
	}
	ran := make(map[string]int)
	for i, code := range assemble(t, pieces) {
		c, m, random := trials[i], newMachine(), rand.New(rand.NewPCG(1, 2))
		t.Run(c.assembly(), func(t *testing.T) {
			in, err := decode(code)
			if must(t, err); in.name != c.name {
				t.Fatalf("decoded as %s", in.name)
			}
			for range 1000 {
				if c.compare(t, m, code, random) {
					ran[c.name]++
				}
			}
		})
	}
	for _, c := range trials {
		if ran[c.name] < 100 {
			t.Errorf("%s ran only %d times", c.name, ran[c.name])
		}
	}
}
