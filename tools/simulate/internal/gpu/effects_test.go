package gpu

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// An effect is an instruction that is not plain arithmetic, and what must hold after it.
//
// Before it, only lanes 1 and 2 are on, and lane 2 does as lane 1 at addresses 128 bytes further.
// s[2:3] is the address of the device memory, s4 is 12, s[6:7] is 0b1100, and SCC and VCC are 0.
// In lane 1, v[2:3] is that address plus 16, v4 is 16, and the bytes from v8 on count from 200.
type effect struct {
	assembly string
	holds    func(*machine) bool
}

func (m *machine) prepareEffect() {
	m.SetEXEC(0b110)
	m.setPair(scalar, 2, m.address)
	m.setPair(scalar, 4, 12)
	m.setPair(scalar, 6, 0b1100)
	for lane, offset := range map[int]uint64{1: 16, 2: 144} {
		m.setPair(lane, 2, m.address+offset)
		m.setPair(lane, 4, offset)
		copy(m.registers(lane, 8), counting(200, 16))
	}
}

// loaded says that the registers from 20 on hold some bytes, and that the next one is untouched.
func loaded(lane int, parts ...[]byte) func(*machine) bool {
	want := slices.Concat(append(parts, undefined(4))...)
	return func(m *machine) bool {
		return bytes.HasPrefix(m.registers(lane, 20), want) && bytes.HasPrefix(m.registers(0, 20), undefined(4))
	}
}

// stored says that both lanes have written some bytes, by their offsets, and nothing else.
func stored(memory func(*machine) []byte, parts map[int][]byte) func(*machine) bool {
	want := counting(0, 256)
	for offset, data := range parts {
		copy(want[offset:], data)
		copy(want[offset+128:], data)
	}
	return func(m *machine) bool { return bytes.Equal(memory(m), want) }
}

func global(m *machine) []byte { return m.global }
func lds(m *machine) []byte    { return m.alu.LDS() }

func at(address uint64) func(*machine) bool {
	return func(m *machine) bool { return m.PC() == address }
}

func savedMask(want uint64) func(*machine) bool {
	return func(m *machine) bool {
		return m.pair(scalar, 20) == 0b110 && m.EXEC() == want && m.SCC() == byte(bit(want != 0))
	}
}

func sccIs(want byte) func(*machine) bool { return func(m *machine) bool { return m.SCC() == want } }

var effects = []effect{
	{"s_nop 3", at(4)},
	{"s_waitcnt vmcnt(0)", at(4)},
	{"s_endpgm", func(m *machine) bool { return m.Completed }},
	{"s_barrier", func(m *machine) bool { return m.AtBarrier && !m.Completed }},
	{"s_branch 5", at(24)},
	{"s_branch -1", at(0)},
	{"s_cbranch_scc0 5", at(24)},
	{"s_cbranch_scc1 5", at(4)},
	{"s_cbranch_vccz 5", at(24)},
	{"s_cbranch_vccnz 5", at(4)},
	{"s_cbranch_execz 5", at(4)},
	{"s_cbranch_execnz 5", at(24)},
	{"s_cmp_eq_u32 0, 0\ns_cbranch_scc0 5", at(8)},
	{"s_cmp_eq_u32 0, 0\ns_cbranch_scc1 5", at(28)},
	{"s_mov_b64 vcc, 1\ns_cbranch_vccz 5", at(8)},
	{"s_mov_b64 vcc, 1\ns_cbranch_vccnz 5", at(28)},
	{"s_mov_b64 exec, 0\ns_cbranch_execz 5", at(28)},
	{"s_mov_b64 exec, 0\ns_cbranch_execnz 5", at(8)},
	{"s_getpc_b64 s[20:21]", func(m *machine) bool { return m.pair(scalar, 20) == 4 }},
	{"s_setpc_b64 s[4:5]", at(12)},
	{"s_swappc_b64 s[4:5], s[4:5]", func(m *machine) bool { return m.PC() == 12 && m.pair(scalar, 4) == 4 }},
	{"s_and_saveexec_b64 s[20:21], s[6:7]", savedMask(0b0100)},
	{"s_and_saveexec_b64 s[20:21], vcc", savedMask(0)},
	{"s_or_saveexec_b64 s[20:21], s[6:7]", savedMask(0b1110)},
	{"s_xor_saveexec_b64 s[20:21], s[6:7]", savedMask(0b1010)},
	{"s_andn2_saveexec_b64 s[20:21], s[6:7]", savedMask(0b1000)},

	{"s_mulk_i32 s4, -2", func(m *machine) bool { return m.pair(scalar, 4) == 1<<32-24 }},
	{"s_cmpk_eq_i32 s4, 12", sccIs(1)},
	{"s_cmpk_lg_i32 s4, 12", sccIs(0)},
	{"s_mov_b32 s4, -1\ns_cmpk_eq_i32 s4, -1", sccIs(1)},
	{"s_cmpk_eq_i32 s4, 13", sccIs(0)},
	{"s_cmpk_lg_i32 s4, 13", sccIs(1)},
	{"s_mov_b64 vcc, -1\ns_mov_b32 vcc_lo, 1\ns_add_u32 s20, vcc_lo, 1", loaded(scalar, []byte{2, 0, 0, 0})},
	{"s_mov_b32 m0, s4\ns_mov_b32 s20, m0", loaded(scalar, []byte{12, 0, 0, 0})},
	{"v_readfirstlane_b32 s20, v4", loaded(scalar, []byte{16, 0, 0, 0})},
	{"v_pk_mov_b32 v[20:21], v[8:9], v[8:9] op_sel:[0,1]", loaded(1, counting(200, 8))},
	{"v_pk_mov_b32 v[20:21], s[2:3], s[2:3] op_sel:[0,1]", func(m *machine) bool { return m.pair(2, 20) == m.address }},
	{"v_pk_mov_b32 v[20:21], 0, 0", loaded(1, make([]byte, 8))},
	{"v_add_u32 v20, s4, v4", loaded(2, []byte{156, 0, 0, 0})},
	{"v_cmp_eq_u32_e64 s[20:21], 16, v4", func(m *machine) bool { return m.pair(scalar, 20) == 0b010 }},
	{"v_add_co_u32_e64 v20, s[20:21], -1, v4", func(m *machine) bool { return m.pair(scalar, 20) == 0b110 }},
	{"s_not_b32 s20, s4\ns_cmp_eq_u32 0, 0\ns_cbranch_scc1 5", at(32)},

	{"s_load_dword s20, s[2:3], 8", loaded(scalar, counting(8, 4))},
	{"s_load_dword s20, s[2:3], s4", loaded(scalar, counting(12, 4))},
	{"s_load_dwordx2 s[20:21], s[2:3], 8", loaded(scalar, counting(8, 8))},
	{"s_load_dwordx4 s[20:23], s[2:3], 8", loaded(scalar, counting(8, 16))},
	{"s_load_dwordx8 s[20:27], s[2:3], 8", loaded(scalar, counting(8, 32))},
	{"s_load_dwordx16 s[20:35], s[2:3], 8", loaded(scalar, counting(8, 64))},

	{"global_load_ubyte v20, v[2:3], off offset:1", loaded(2, []byte{145, 0, 0, 0})},
	{"global_load_sbyte v20, v[2:3], off offset:1", loaded(2, []byte{145, 255, 255, 255})},
	{"global_load_ushort v20, v[2:3], off offset:2", loaded(2, []byte{146, 147, 0, 0})},
	{"global_load_dword v20, v[2:3], off offset:-4", loaded(1, counting(12, 4))},
	{"global_load_dword v20, v4, s[2:3] offset:4", loaded(1, counting(20, 4))},
	{"flat_load_dword v20, v[2:3] offset:4", loaded(1, counting(20, 4))},
	{"global_load_dwordx2 v[20:21], v[2:3], off offset:8", loaded(1, counting(24, 8))},
	{"global_load_dwordx4 v[20:23], v[2:3], off offset:16", loaded(1, counting(32, 16))},
	{"global_store_dword v4, v8, s[2:3] offset:-4", stored(global, map[int][]byte{12: counting(200, 4)})},
	{"flat_store_dword v[2:3], v8", stored(global, map[int][]byte{16: counting(200, 4)})},
	{"global_store_dwordx2 v[2:3], v[8:9], off offset:8", stored(global, map[int][]byte{24: counting(200, 8)})},
	{"global_store_dwordx3 v[2:3], v[8:10], off offset:8", stored(global, map[int][]byte{24: counting(200, 12)})},
	{"global_store_dwordx4 v[2:3], v[8:11], off offset:8", stored(global, map[int][]byte{24: counting(200, 16)})},

	{"ds_read_b32 v20, v4 offset:4", loaded(1, counting(20, 4))},
	{"ds_read_b64 v[20:21], v4", loaded(1, counting(16, 8))},
	{"ds_read_b128 v[20:23], v4 offset:16", loaded(1, counting(32, 16))},
	{"ds_read2_b32 v[20:21], v4 offset0:1 offset1:3", loaded(1, counting(20, 4), counting(28, 4))},
	{"ds_read2_b64 v[20:23], v4 offset0:1 offset1:3", loaded(1, counting(24, 8), counting(40, 8))},
	{"ds_write_b8 v4, v8 offset:1", stored(lds, map[int][]byte{17: {200}})},
	{"ds_write_b32 v4, v8 offset:4", stored(lds, map[int][]byte{20: counting(200, 4)})},
	{"ds_write_b128 v4, v[8:11] offset:16", stored(lds, map[int][]byte{32: counting(200, 16)})},
	{"ds_write2_b32 v4, v8, v10 offset0:1 offset1:3", stored(lds, map[int][]byte{20: counting(200, 4), 28: counting(208, 4)})},
	{"ds_write2_b64 v4, v[8:9], v[10:11] offset0:1 offset1:3", stored(lds, map[int][]byte{24: counting(200, 8), 40: counting(208, 8)})},
}

// runLines runs each line of a piece of assembly, until one fails.
func (m *machine) runLines(assembly string, code []byte) error {
	m.prepareEffect()
	for range strings.Lines(assembly) {
		if err := m.run(code); err != nil {
			return err
		}
	}
	return nil
}

func TestEffects(t *testing.T) {
	var pieces []string
	for _, e := range effects {
		pieces = append(pieces, e.assembly)
	}
	for i, code := range assemble(t, pieces) {
		m := newMachine()
		if err := m.runLines(pieces[i], code); err != nil || !effects[i].holds(m) {
			t.Errorf("%q has the wrong effect (error: %v)", pieces[i], err)
		}
	}
}

func TestEveryAllowedInstructionIsTested(t *testing.T) {
	for _, rules := range allowed {
		for _, r := range rules {
			if onHost(r.name) == nil && !slices.ContainsFunc(effects, func(e effect) bool { return strings.Fields(e.assembly)[0] == r.name }) {
				t.Errorf("%s is allowed, but it is in neither hostFunctions nor effects", r.name)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	refusals := [][2]string{
		{"v_fma_f64 v[0:1], v[2:3], v[2:3], v[2:3]", "lacks the instruction v_fma_f64"},
		{"v_div_scale_f32 v0, vcc, v4, v4, v4", "lacks the instruction v_div_scale_f32"},
		{"buffer_store_dword v4, off, s[0:3], 0", "lacks the instruction"},
		{"v_mov_b32_dpp v0, v4 row_shl:1", "lacks the instruction"},
		{"v_pk_mov_b32 v[20:21], v[8:9], v[8:9] op_sel:[1,0]", "lacks the instruction"},
		{"v_pk_mov_b32 v[20:21], v[8:9], v[10:11] op_sel:[0,1]", "lacks the instruction"},
		{"v_pk_mov_b32 v[20:21], 1, 1 op_sel:[0,1]", "lacks the instruction"},
		{"v_add_f32_e64 v0, v4, -v4", "lacks the instruction"},
		{"v_add_u32_e64 v0, v4, v4 clamp", "lacks the instruction"},
		{"v_max_u32_sdwa v0, v4, v4 src0_sel:BYTE_1", "SDWA"},
		{"v_mul_f32_e64 v0, v4, v4 clamp", "clamping"},
		{"v_mul_f32_e64 v0, v4, v4 mul:2", "output modifiers"},
		{"v_cndmask_b32_e64 v0, -v4, v4, vcc", "source modifiers"},
		{"s_add_u32 s20, 1000, 1000", "a literal that two operands share"},
		{"s_mov_b32 vcc_hi, 1", "the register vcchi"},
		{"s_mov_b32 s20, flat_scratch_lo", "the register flat"},
		{"s_load_dword s20, s[2:3], -4", "this form of offset"},
		{"ds_read_b32 a0, v4", "accumulation"},
		{"global_load_dword a0, v[2:3], off", "accumulation"},
		{"scratch_load_dword v0, v4, off", "scratch"},
		{"s_not_b32 s20, -1\ns_cbranch_scc0 1", "a side result of s_not_b32"},
		{"v_mad_u64_u32 v[20:21], s[20:21], v4, v4, 0\ns_mov_b32 s0, s21", "a side result of v_mad_u64_u32"},
		{"v_mad_u64_u32 v[20:21], vcc, v4, v4, 0\nv_cndmask_b32 v0, v4, v4, vcc", "a side result of v_mad_u64_u32"},
		{"v_mov_b32 v0, 0x1e000000\nv_mad_f32 v0, v0, v0, 1.0", "flushes this denormal product"},
		{"v_sqrt_f32 v0, v4", "flushes this denormal"},
		{"v_rcp_f32 v0, 0x7f000000", "flushes this denormal"},
		{"global_load_dword v20, v[2:3], off offset:109", "4 bytes at offset 253 of a block of 256"},
		{"global_store_dword v[4:5], v8, off", "4 bytes at 0x10, which is not allocated"},
		{"ds_read_b32 v20, v4 offset:256", "exceeds LDS size"},
	}
	var pieces []string
	for _, refusal := range refusals {
		pieces = append(pieces, refusal[0])
	}
	for i, code := range assemble(t, pieces) {
		if err := newMachine().runLines(pieces[i], code); !strings.Contains(fmt.Sprint(err), refusals[i][1]) {
			t.Errorf("%q gave the error %v, want one with %q", pieces[i], err, refusals[i][1])
		}
	}
}
