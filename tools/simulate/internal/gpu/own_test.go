package gpu

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// An ownCase runs one instruction with a in v[2:3] and s[2:3], b in v[4:5] and s[4:5], and c in v6. v[8:9] has the
// address of memory that starts with old, and v7 is 0. The results are model-labelled, from the pseudocode of AMD's manual.
type ownCase struct {
	code         string
	a, b, c, old uint64
	// want has the results, of v0 in lane 37, of s[0:1], of scc and of the memory. Each is NAME=HEX.
	want string
}

const ownLane = 37

func ownCases() []ownCase {
	const minus2 = 0xfffffffe
	cases := []ownCase{
		{code: "v_ffbl_b32 v0, v2", a: 0x80100, want: "v0=8"},
		{code: "v_ffbl_b32 v0, v2", want: "v0=ffffffff"},
		{code: "v_mul_hi_u32_u24 v0, v2, v4", a: 0x1800000, b: 0x800000, want: "v0=4000"},
		{code: "v_add_u16 v0, v2, v4", a: 0x1ffff, b: 3, want: "v0=2"},
		{code: "v_sub_u16 v0, v2, v4", a: 1, b: 3, want: "v0=fffe"},
		{code: "v_mul_lo_u16 v0, 0x101, v4", b: 0x300, want: "v0=300"},
		{code: "v_lshlrev_b16 v0, 4, v4", b: 0x1234, want: "v0=2340"},
		{code: "v_lshrrev_b16 v0, v2, v4", a: 20, b: 0xf8234, want: "v0=823"},
		{code: "v_ashrrev_i16 v0, 4, v4", b: 0x8234, want: "v0=f823"},
		{code: "v_xnor_b32 v0, -1, v4", b: 5, want: "v0=5"},
		{code: "v_bfi_b32 v0, v2, v4, v6", a: 0xff00, b: 0x1234, c: 0xabcd, want: "v0=12cd"},
		{code: "v_alignbit_b32 v0, v2, v4, v6", a: 0x12, b: 0x34000000, c: 56, want: "v0=1234"},
		{code: "v_perm_b32 v0, v2, v4, v6", a: 0x11223344, b: 0x8899aabb, c: 0x0c090007, want: "v0=ffbb11"},
		{code: "v_mad_legacy_u16 v0, v2, v4, v6", a: 0x10101, b: 0x300, c: 0x10001, want: "v0=301"},
		{code: "v_xad_u32 v0, v2, v4, v6", a: 6, b: 3, c: 3, want: "v0=8"},
		{code: "v_and_or_b32 v0, s2, v4, v6", a: 6, b: 3, c: 8, want: "v0=a"},
		{code: "v_or3_b32 v0, v2, v4, v6", a: 1, b: 4, c: 0x11, want: "v0=15"},
		{code: "v_mul_hi_i32 v0, v2, v4", a: minus2, b: 3, want: "v0=ffffffff"},
		{code: "v_bcnt_u32_b32 v0, v2, v4", a: 0xf0000001, b: 2, want: "v0=7"},
		{code: "v_mbcnt_lo_u32_b32 v0, v2, v4", a: 0x80000003, b: 1, want: "v0=4"},
		{code: "v_mbcnt_hi_u32_b32 v0, v2, v4", a: 0x73, b: 1, want: "v0=4"},
		{code: "v_lshrrev_b64 v[0:1], v2, s[4:5]", a: 100, b: 0x123400000000, want: "v0=123"},
		{code: "v_bfm_b32 v0, v2, v4", a: 3, b: 4, want: "v0=70"},
		{code: "v_readlane_b32 s0, v10, s2", a: 69, want: "s0=cdcdcdcd00000005"},
		{code: "v_writelane_b32 v0, s2, 37", a: 9, want: "v0=9"},
		{code: "ds_bpermute_b32 v0, v2, v10 offset:8", a: 4 * 70, want: "v0=8"},
		{code: "v_mov_b32_sdwa v0, sext(v2) src0_sel:BYTE_1", a: 0x8000, want: "v0=ffffff80"},
		{code: "v_mul_i32_i24_sdwa v0, sext(v2), sext(v4) src0_sel:BYTE_0 src1_sel:WORD_1", a: 0xfe, b: 0x30000, want: "v0=fffffffa"},
		{code: "v_mul_u32_u24_sdwa v0, v2, v4 src0_sel:BYTE_0 src1_sel:BYTE_3", a: 0x1fe, b: 2 << 24, want: "v0=1fc"},
		{code: "v_lshrrev_b32_sdwa v0, s2, v4 src1_sel:WORD_1", a: 4, b: 0x12340000, want: "v0=123"},
		{code: "v_lshlrev_b32_sdwa v0, v2, v4 src1_sel:BYTE_2", a: 4, b: 0x12340000, want: "v0=340"},
		{code: "v_and_b32_sdwa v0, v2, s4 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", a: 0x1f3, b: 0x13f, want: "v0=3300"},
		{code: "v_or_b32_sdwa v0, v2, v4 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE", a: 1, b: 2, want: "v0=3cdcd"},
		{code: "v_xor_b32_sdwa v0, v2, v4 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", a: 0x81, b: 2, want: "v0=ffff8300"},
		{code: "v_add_u32_sdwa v0, v2, v4 src0_sel:WORD_0", a: 0x1ffff, b: 1, want: "v0=10000"},
		{code: "v_sub_u32_sdwa v0, v2, v4 src1_sel:BYTE_0", a: 5, b: 0x102, want: "v0=3"},
		{code: "v_cmp_eq_u32_sdwa s[0:1], v10, v4 src1_sel:BYTE_1", b: 0x205, want: "s0=4"},

		{code: "s_not_b64 s[0:1], s[2:3]", a: 1<<64 - 1, want: "s0=0 scc=0"},
		{code: "s_bcnt1_i32_b32 s0, s2", a: 0x700000007, want: "s0=cdcdcdcd00000003 scc=1"},
		{code: "s_bcnt1_i32_b64 s0, s[2:3]", a: 0x700000007, want: "s0=cdcdcdcd00000006 scc=1"},
		{code: "s_ff1_i32_b32 s0, s2", a: 1 << 40, want: "s0=cdcdcdcdffffffff"},
		{code: "s_ff1_i32_b64 s0, s[2:3]", a: 1 << 40, want: "s0=cdcdcdcd00000028"},
		{code: "s_sext_i32_i8 s0, s2", a: 0x180, want: "s0=cdcdcdcdffffff80"},
		{code: "s_sext_i32_i16 s0, s2", a: 0x17000, want: "s0=cdcdcdcd00007000"},
		{code: "s_mul_hi_i32 s0, s2, 0x40000000", a: 0xfffffff8, want: "s0=cdcdcdcdfffffffe"},
		{code: "s_bitcmp0_b32 s2, s4", a: 4, b: 34, want: "scc=0"},
		{code: "s_bitcmp1_b32 s2, s4", a: 4, b: 34, want: "scc=1"},
		{code: "s_cmp_eq_u64 s[2:3], 0", a: 1 << 32, want: "scc=0"},
		{code: "s_cmp_lg_u64 s[2:3], 0", a: 1 << 32, want: "scc=1"},
		{code: "s_movk_i32 s0, -100", want: "s0=cdcdcdcdffffff9c"},
		{code: "s_addk_i32 s0, 0xffff", want: "s0=cdcdcdcdcdcdcdcc scc=0"},

		{code: "ds_write_b16 v7, v2", a: 0x12345, old: 0xaabbcc, want: "lds=aa2345"},
		{code: "ds_write_b64 v7, v[2:3]", a: 1<<40 | 1, want: "lds=10000000001"},
		{code: "ds_read_b64 v[0:1], v7 offset:1", old: 0x1234, want: "v0=12"},
		{code: "ds_read_i8 v0, v7", old: 0x180, want: "v0=ffffff80"},
		{code: "ds_read_u8 v0, v7", old: 0x180, want: "v0=80"},
		{code: "ds_read_i16 v0, v7", old: 0x18000, want: "v0=ffff8000"},
		{code: "ds_read_u16 v0, v7", old: 0x18000, want: "v0=8000"},
		{code: "ds_wrxchg_rtn_b32 v0, v7, v2", a: 2, old: 1, want: "v0=1 lds=2"},
		{code: "ds_cmpst_rtn_b32 v0, v7, v2, v4", a: 1, b: 5, old: 1, want: "v0=1 lds=5"},
		{code: "global_load_sshort v0, v[8:9], off offset:1", old: 0x800000, want: "v0=ffff8000"},
		{code: "global_store_byte v7, v2, s[8:9] offset:1", a: 0x1234, old: 0xaabbcc, want: "global=aa34cc"},
		{code: "global_store_short v[8:9], v2, off", a: 0x12345, old: 0xaabbcc, want: "global=aa2345"},
		{code: "global_store_byte_d16_hi v[8:9], v2, off", a: 0x12345678, want: "global=34"},
		{code: "global_store_short_d16_hi v[8:9], v2, off", a: 0x12345678, want: "global=1234"},
		{code: "global_atomic_swap v[8:9], v2, off", a: 2, old: 1, want: "v0=cdcdcdcd global=2"},
		{code: "global_atomic_cmpswap v0, v[8:9], v[2:3], off glc", a: 7<<32 | 9, old: 7, want: "v0=7 global=9"},
		{code: "global_atomic_cmpswap_x2 v[8:9], v[2:5], off", a: 9, b: 7, old: 1<<32 | 7, want: "global=100000007"},
		{code: "global_atomic_add_x2 v[8:9], v[2:3], off", a: 1, old: 0xffffffff, want: "global=100000000"},
	}
	for _, row := range []struct {
		local, global string
		old, a, want  uint64
	}{
		{"add_u32", "add", minus2, 3, 1}, {"sub_u32", "sub", 1, 3, minus2}, {"inc_u32", "inc", 5, 5, 0}, {"inc_u32", "inc", 4, 5, 5},
		{"dec_u32", "dec", 0, 5, 5}, {"dec_u32", "dec", 9, 5, 5}, {"dec_u32", "dec", 5, 5, 4}, {"min_i32", "smin", 1, minus2, minus2},
		{"max_i32", "smax", minus2, 1, 1}, {"min_u32", "umin", minus2, 1, 1}, {"max_u32", "umax", 1, minus2, minus2}, {"and_b32", "and", 6, 3, 2},
		{"or_b32", "or", 6, 3, 7}, {"xor_b32", "xor", 6, 3, 5}, {"add_f32", "add_f32", 0x3f800000, 0x40000000, 0x40400000},
	} {
		operation, kind, _ := strings.Cut(row.local, "_")
		cases = append(cases,
			ownCase{code: "ds_" + row.local + " v7, v2", a: row.a, old: row.old, want: fmt.Sprintf("lds=%x", row.want)},
			ownCase{code: "ds_" + operation + "_rtn_" + kind + " v0, v7, v2", a: row.a, old: row.old, want: fmt.Sprintf("v0=%x lds=%x", row.old, row.want)},
			ownCase{code: "global_atomic_" + row.global + " v0, v[8:9], v2, off glc", a: row.a, old: row.old, want: fmt.Sprintf("v0=%x global=%x", row.old, row.want)},
		)
	}
	// The pairs are less, equal, greater and unordered.
	const one, two, notANumber = 0x3f800000, 0x40000000, 0x7fc00000
	for name, holds := range map[string]string{"lt": "1000", "le": "1100", "ge": "0110", "gt": "0010", "lg": "1010", "u": "0001", "nlt": "0111", "neq": "1011"} {
		for i, b := range []uint64{two, one, 0, notANumber} {
			want := fmt.Sprintf("s0=%x", -asBit(holds[i] == '1'))
			cases = append(cases, ownCase{code: "v_cmp_" + name + "_f32_e64 s[0:1], |v2|, -v4", a: one | 1<<31, b: b | 1<<31, want: want})
		}
	}
	// -1 is less than 1 only as a signed number.
	for name, holdsFor := range map[string]string{"lt": "i", "le": "i", "gt": "u", "ge": "u", "eq": "", "ne": "iu"} {
		for _, sign := range []string{"i", "u"} {
			holds := asBit(strings.Contains(holdsFor, sign))
			for _, operands := range []string{"16 s[0:1], v2, v4", "32 s[0:1], v2, v4", "64 s[0:1], v[2:3], v[4:5]"} {
				cases = append(cases, ownCase{code: "v_cmp_" + name + "_" + sign + operands, a: 1<<64 - 1, b: 1, want: fmt.Sprintf("s0=%x", -holds)})
			}
			if sign == "u" || holdsFor == "i" || holdsFor == "u" {
				code := "s_cmpk_" + strings.Replace(name, "ne", "lg", 1) + "_" + sign + "32 s2, 1"
				cases = append(cases, ownCase{code: code, a: 1<<64 - 1, want: fmt.Sprintf("scc=%x", holds)})
			}
		}
	}
	return cases
}

func (c ownCase) run(t *testing.T, code []byte) map[string]uint64 {
	t.Helper()
	m := newMachine()
	for register, value := range map[uint32]uint64{2: c.a, 4: c.b, 6: c.c, 8: m.address} {
		m.set(register, 2, 0, value)
		for lane := range lanes {
			m.set(codeFirstVGPR+register, 2, lane, value)
			m.set(codeFirstVGPR+10, 1, lane, uint64(lane))
		}
	}
	m.lds = make([]byte, 16)
	binary.LittleEndian.PutUint64(m.lds, c.old)
	binary.LittleEndian.PutUint64(m.global, c.old)
	if strings.Contains(c.want, "lds") || strings.Contains(c.want, "global") {
		m.SetEXEC(1 << ownLane)
	}
	if err := m.run(code); err != nil {
		t.Fatalf("%s: %v", c.code, err)
	}
	return map[string]uint64{
		"v0": m.value(codeFirstVGPR, 1, 0, ownLane), "s0": m.value(0, 2, 0, 0), "scc": uint64(m.SCC()),
		"lds": binary.LittleEndian.Uint64(m.lds), "global": binary.LittleEndian.Uint64(m.global),
	}
}

func TestOwnInstructions(t *testing.T) {
	cases, untested := ownCases(), map[string]bool{}
	for _, operation := range slices.Concat(slices.Collect(maps.Values(ownVector)), slices.Collect(maps.Values(onParts))) {
		untested[operation.name] = true
	}
	for _, table := range []map[uint32]scalarOperation{ownSOP1, ownSOP2, ownSOPC} {
		for _, operation := range table {
			untested[operation.name] = true
		}
	}
	for _, a := range slices.Concat(slices.Collect(maps.Values(ownLocal)), slices.Collect(maps.Values(ownGlobal))) {
		untested[a.name] = true
	}
	var pieces []string
	for _, c := range cases {
		pieces = append(pieces, c.code)
	}
	for i, code := range assemble(t, pieces) {
		c := cases[i]
		name := strings.TrimSuffix(strings.Fields(c.code)[0], "_sdwa")
		if in, err := decode(code); err != nil || in.name != name {
			t.Errorf("%s is decoded as %+v (%v)", c.code, in, err)
			continue
		}
		delete(untested, name)
		results := c.run(t, code)
		for want := range strings.FieldsSeq(c.want) {
			place, _, _ := strings.Cut(want, "=")
			if got := fmt.Sprintf("%s=%x", place, results[place]); got != want {
				t.Errorf("%s: got %s, want %s", c.code, got, want)
			}
		}
	}
	if len(untested) > 0 {
		t.Errorf("these have no case: %v", slices.Sorted(maps.Keys(untested)))
	}
}

func TestAPermutationReadsZeroFromALaneThatIsOff(t *testing.T) {
	m := newMachine()
	m.SetEXEC(1)
	m.set(codeFirstVGPR+2, 1, 0, 4)
	must(t, m.run(assemble(t, []string{"ds_bpermute_b32 v0, v2, v3"})[0]))
	if got := m.value(codeFirstVGPR, 1, 0, 0); got != 0 {
		t.Errorf("got %#x", got)
	}
}
