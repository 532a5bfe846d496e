package gpu

import (
	"slices"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// An operandType says how wide an operand is, and how a constant or a denormal in it is treated.
type operandType uint8

const (
	none operandType = iota // no operand, or one of a memory access or a branch
	b32
	b64
	i64
	f32
	f64
)

func (t operandType) is64() bool { return t == b64 || t == i64 || t == f64 }

// types lists the type of the destination, and then that of each source.
type types [4]operandType

// A rule says on what terms an instruction may run.
type rule struct {
	name  string // as LLVM spells it for gfx90a
	types types
	// sequence runs in place of the ALU.
	sequence func(*wavefront)
	guard    guard

	alwaysFlushes bool // The hardware flushes denormals whatever the kernel's mode.
	wrongSCC      bool // MGPUSim leaves SCC wrong.
	wrongCarry    bool // MGPUSim does not write the carry.
}

func (r *rule) usesF32() bool { return slices.Contains(r.types[:], f32) }

// allowed holds the only instructions that run, by format and opcode. A test fails unless it has
// compared each of them with the host's result.
var allowed = map[insts.FormatType]map[insts.Opcode]rule{
	insts.SOPP: {
		0:  {name: "s_nop"},
		1:  {name: "s_endpgm", sequence: (*wavefront).end},
		2:  {name: "s_branch"},
		4:  {name: "s_cbranch_scc0"},
		5:  {name: "s_cbranch_scc1"},
		6:  {name: "s_cbranch_vccz"},
		7:  {name: "s_cbranch_vccnz"},
		8:  {name: "s_cbranch_execz"},
		9:  {name: "s_cbranch_execnz"},
		10: {name: "s_barrier", sequence: (*wavefront).waitAtBarrier},
		12: {name: "s_waitcnt"},
	},
	insts.SOP1: {
		0:  {name: "s_mov_b32", types: types{b32, b32}},
		1:  {name: "s_mov_b64", types: types{b64, b64}},
		4:  {name: "s_not_b32", types: types{b32, b32}, wrongSCC: true},
		8:  {name: "s_brev_b32", types: types{b32, b32}},
		28: {name: "s_getpc_b64", types: types{b64}},
		29: {name: "s_setpc_b64", types: types{none, b64}, sequence: (*wavefront).jump},
		30: {name: "s_swappc_b64", types: types{b64, b64}, sequence: (*wavefront).call},
		32: {name: "s_and_saveexec_b64", types: types{b64, b64}},
		33: {name: "s_or_saveexec_b64", types: types{b64, b64}},
		34: {name: "s_xor_saveexec_b64", types: types{b64, b64}},
		35: {name: "s_andn2_saveexec_b64", types: types{b64, b64}},
		48: {name: "s_abs_i32", types: types{b32, b32}, wrongSCC: true},
	},
	insts.SOP2: {
		0:  {name: "s_add_u32", types: types{b32, b32, b32}},
		1:  {name: "s_sub_u32", types: types{b32, b32, b32}},
		2:  {name: "s_add_i32", types: types{b32, b32, b32}},
		3:  {name: "s_sub_i32", types: types{b32, b32, b32}},
		4:  {name: "s_addc_u32", types: types{b32, b32, b32}},
		5:  {name: "s_subb_u32", types: types{b32, b32, b32}},
		6:  {name: "s_min_i32", types: types{b32, b32, b32}},
		7:  {name: "s_min_u32", types: types{b32, b32, b32}},
		8:  {name: "s_max_i32", types: types{b32, b32, b32}},
		9:  {name: "s_max_u32", types: types{b32, b32, b32}},
		10: {name: "s_cselect_b32", types: types{b32, b32, b32}},
		11: {name: "s_cselect_b64", types: types{b64, b64, b64}},
		12: {name: "s_and_b32", types: types{b32, b32, b32}},
		13: {name: "s_and_b64", types: types{b64, b64, b64}},
		14: {name: "s_or_b32", types: types{b32, b32, b32}},
		15: {name: "s_or_b64", types: types{b64, b64, b64}},
		16: {name: "s_xor_b32", types: types{b32, b32, b32}},
		17: {name: "s_xor_b64", types: types{b64, b64, b64}},
		18: {name: "s_andn2_b32", types: types{b32, b32, b32}},
		19: {name: "s_andn2_b64", types: types{b64, b64, b64}},
		20: {name: "s_orn2_b32", types: types{b32, b32, b32}},
		21: {name: "s_orn2_b64", types: types{b64, b64, b64}},
		28: {name: "s_lshl_b32", types: types{b32, b32, b32}},
		29: {name: "s_lshl_b64", types: types{b64, b64, b32}},
		30: {name: "s_lshr_b32", types: types{b32, b32, b32}},
		31: {name: "s_lshr_b64", types: types{b64, b64, b32}},
		32: {name: "s_ashr_i32", types: types{b32, b32, b32}},
		33: {name: "s_ashr_i64", types: types{b64, i64, b32}},
		34: {name: "s_bfm_b32", types: types{b32, b32, b32}},
		36: {name: "s_mul_i32", types: types{b32, b32, b32}},
		37: {name: "s_bfe_u32", types: types{b32, b32, b32}},
		38: {name: "s_bfe_i32", types: types{b32, b32, b32}, guard: scalarFieldInWord},
		44: {name: "s_mul_hi_u32", types: types{b32, b32, b32}},
	},
	insts.SOPC: {
		0:  {name: "s_cmp_eq_i32", types: types{none, b32, b32}},
		1:  {name: "s_cmp_lg_i32", types: types{none, b32, b32}},
		2:  {name: "s_cmp_gt_i32", types: types{none, b32, b32}},
		3:  {name: "s_cmp_ge_i32", types: types{none, b32, b32}},
		4:  {name: "s_cmp_lt_i32", types: types{none, b32, b32}},
		5:  {name: "s_cmp_le_i32", types: types{none, b32, b32}},
		6:  {name: "s_cmp_eq_u32", types: types{none, b32, b32}},
		7:  {name: "s_cmp_lg_u32", types: types{none, b32, b32}},
		8:  {name: "s_cmp_gt_u32", types: types{none, b32, b32}},
		9:  {name: "s_cmp_ge_u32", types: types{none, b32, b32}},
		10: {name: "s_cmp_lt_u32", types: types{none, b32, b32}},
		11: {name: "s_cmp_le_u32", types: types{none, b32, b32}},
	},
	insts.SOPK: {
		2:  {name: "s_cmpk_eq_i32", types: types{b32}},
		3:  {name: "s_cmpk_lg_i32", types: types{b32}},
		15: {name: "s_mulk_i32", types: types{b32}},
	},
	insts.SMEM: {
		0: {name: "s_load_dword"},
		1: {name: "s_load_dwordx2"},
		2: {name: "s_load_dwordx4"},
		3: {name: "s_load_dwordx8"},
		4: {name: "s_load_dwordx16"},
	},
	insts.VOP1: {
		1:  {name: "v_mov_b32", types: types{b32, b32}},
		2:  {name: "v_readfirstlane_b32", types: types{b32, b32}},
		4:  {name: "v_cvt_f64_i32", types: types{f64, b32}},
		5:  {name: "v_cvt_f32_i32", types: types{f32, b32}},
		6:  {name: "v_cvt_f32_u32", types: types{f32, b32}},
		7:  {name: "v_cvt_u32_f32", types: types{b32, f32}, guard: noNaN},
		8:  {name: "v_cvt_i32_f32", types: types{b32, f32}, guard: noNaN},
		15: {name: "v_cvt_f32_f64", types: types{f32, f64}},
		16: {name: "v_cvt_f64_f32", types: types{f64, f32}},
		17: {name: "v_cvt_f32_ubyte0", types: types{f32, b32}},
		22: {name: "v_cvt_f64_u32", types: types{f64, b32}},
		28: {name: "v_trunc_f32", types: types{f32, f32}},
		30: {name: "v_rndne_f32", types: types{f32, f32}},
		34: {name: "v_rcp_f32", types: types{f32, f32}, alwaysFlushes: true},
		35: {name: "v_rcp_iflag_f32", types: types{f32, f32}, alwaysFlushes: true},
		39: {name: "v_sqrt_f32", types: types{f32, f32}, alwaysFlushes: true},
		43: {name: "v_not_b32", types: types{b32, b32}},
		44: {name: "v_bfrev_b32", types: types{b32, b32}},
		45: {name: "v_ffbh_u32", types: types{b32, b32}},
	},
	insts.VOP2: {
		0:  {name: "v_cndmask_b32", types: types{b32, b32, b32}},
		1:  {name: "v_add_f32", types: types{f32, f32, f32}},
		2:  {name: "v_sub_f32", types: types{f32, f32, f32}},
		3:  {name: "v_subrev_f32", types: types{f32, f32, f32}},
		5:  {name: "v_mul_f32", types: types{f32, f32, f32}},
		6:  {name: "v_mul_i32_i24", types: types{b32, b32, b32}},
		8:  {name: "v_mul_u32_u24", types: types{b32, b32, b32}},
		10: {name: "v_min_f32", types: types{f32, f32, f32}, guard: noNaN},
		11: {name: "v_max_f32", types: types{f32, f32, f32}, guard: noNaN},
		12: {name: "v_min_i32", types: types{b32, b32, b32}},
		13: {name: "v_max_i32", types: types{b32, b32, b32}},
		14: {name: "v_min_u32", types: types{b32, b32, b32}},
		15: {name: "v_max_u32", types: types{b32, b32, b32}},
		16: {name: "v_lshrrev_b32", types: types{b32, b32, b32}},
		17: {name: "v_ashrrev_i32", types: types{b32, b32, b32}},
		18: {name: "v_lshlrev_b32", types: types{b32, b32, b32}},
		19: {name: "v_and_b32", types: types{b32, b32, b32}},
		20: {name: "v_or_b32", types: types{b32, b32, b32}},
		21: {name: "v_xor_b32", types: types{b32, b32, b32}},
		22: {name: "v_mac_f32", types: types{f32, f32, f32, f32}, guard: normalProduct, alwaysFlushes: true},
		23: {name: "v_madmk_f32", types: types{f32, f32, f32, f32}, guard: normalProductByConstant, alwaysFlushes: true},
		24: {name: "v_madak_f32", types: types{f32, f32, f32, f32}, guard: normalProduct, alwaysFlushes: true},
		25: {name: "v_add_co_u32", types: types{b32, b32, b32}},
		26: {name: "v_sub_co_u32", types: types{b32, b32, b32}},
		27: {name: "v_subrev_co_u32", types: types{b32, b32, b32}},
		28: {name: "v_addc_co_u32", types: types{b32, b32, b32}},
		29: {name: "v_subb_co_u32", types: types{b32, b32, b32}},
		30: {name: "v_subbrev_co_u32", types: types{b32, b32, b32}},
		52: {name: "v_add_u32", types: types{b32, b32, b32}},
		53: {name: "v_sub_u32", types: types{b32, b32, b32}},
		54: {name: "v_subrev_u32", types: types{b32, b32, b32}},
		59: {name: "v_fmac_f32", types: types{f32, f32, f32, f32}, guard: exactProduct},
	},
	insts.VOPC: {
		65: {name: "v_cmp_lt_f32", types: types{none, f32, f32}},
		66: {name: "v_cmp_eq_f32", types: types{none, f32, f32}},
		67: {name: "v_cmp_le_f32", types: types{none, f32, f32}},
		68: {name: "v_cmp_gt_f32", types: types{none, f32, f32}},
		69: {name: "v_cmp_lg_f32", types: types{none, f32, f32}, guard: noNaN},
		70: {name: "v_cmp_ge_f32", types: types{none, f32, f32}},
	},
	insts.VOP3a: {
		256: {name: "v_cndmask_b32_e64", types: types{b32, b32, b32, b64}},
		258: {name: "v_sub_f32_e64", types: types{f32, f32, f32}},
		261: {name: "v_mul_f32_e64", types: types{f32, f32, f32}},
		449: {name: "v_mad_f32", types: types{f32, f32, f32, f32}, guard: normalProduct, alwaysFlushes: true},
		450: {name: "v_mad_i32_i24", types: types{b32, b32, b32, b32}},
		451: {name: "v_mad_u32_u24", types: types{b32, b32, b32, b32}, guard: factorsIn24Bits},
		456: {name: "v_bfe_u32", types: types{b32, b32, b32, b32}},
		457: {name: "v_bfe_i32", types: types{b32, b32, b32, b32}, guard: vectorFieldInWord},
		459: {name: "v_fma_f32", types: types{f32, f32, f32, f32}, guard: exactProduct},
		465: {name: "v_min3_i32", types: types{b32, b32, b32, b32}},
		466: {name: "v_min3_u32", types: types{b32, b32, b32, b32}},
		468: {name: "v_max3_i32", types: types{b32, b32, b32, b32}},
		469: {name: "v_max3_u32", types: types{b32, b32, b32, b32}},
		471: {name: "v_med3_i32", types: types{b32, b32, b32, b32}},
		472: {name: "v_med3_u32", types: types{b32, b32, b32, b32}, guard: distinct},
		488: {name: "v_mad_u64_u32", types: types{b64, b32, b32, b64}, wrongCarry: true},
		509: {name: "v_lshl_add_u32", types: types{b32, b32, b32, b32}},
		510: {name: "v_add_lshl_u32", types: types{b32, b32, b32, b32}},
		511: {name: "v_add3_u32", types: types{b32, b32, b32, b32}},
		512: {name: "v_lshl_or_b32", types: types{b32, b32, b32, b32}},
		640: {name: "v_add_f64", types: types{f64, f64, f64}},
		641: {name: "v_mul_f64", types: types{f64, f64, f64}},
		645: {name: "v_mul_lo_u32", types: types{b32, b32, b32}},
		646: {name: "v_mul_hi_u32", types: types{b32, b32, b32}},
		655: {name: "v_lshlrev_b64", types: types{b64, b32, b64}, guard: shiftBelow64},
		657: {name: "v_ashrrev_i64", types: types{b64, b32, i64}, guard: shiftBelow64},
	},
	insts.VOP3b: {
		281: {name: "v_add_co_u32_e64", types: types{b32, b32, b32}},
		282: {name: "v_sub_co_u32_e64", types: types{b32, b32, b32}},
		283: {name: "v_subrev_co_u32_e64", types: types{b32, b32, b32}},
		284: {name: "v_addc_co_u32_e64", types: types{b32, b32, b32, b64}},
		286: {name: "v_subbrev_co_u32_e64", types: types{b32, b32, b32, b64}},
	},
	insts.FLAT: {
		16: {name: "global_load_ubyte"},
		17: {name: "global_load_sbyte"},
		18: {name: "global_load_ushort"},
		20: {name: "global_load_dword"},
		21: {name: "global_load_dwordx2"},
		23: {name: "global_load_dwordx4"},
		28: {name: "global_store_dword"},
		29: {name: "global_store_dwordx2"},
		30: {name: "global_store_dwordx3"},
		31: {name: "global_store_dwordx4"},
	},
	insts.DS: {
		13:  {name: "ds_write_b32"},
		14:  {name: "ds_write2_b32"},
		30:  {name: "ds_write_b8"},
		54:  {name: "ds_read_b32"},
		55:  {name: "ds_read2_b32"},
		78:  {name: "ds_write2_b64"},
		119: {name: "ds_read2_b64"},
		223: {name: "ds_write_b128"},
		255: {name: "ds_read_b128"},
	},
}
