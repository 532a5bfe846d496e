package gpu

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
)

// The host's results below are model-labelled: they follow the model's knowledge of AMD's
// instruction set manuals for gfx9, and no GPU has confirmed them.

// An input is what one lane, or the scalar unit, gives an instruction.
type input struct {
	a, b, c uint64
	flag    bool // SCC, or this lane's bit of VCC
}

// An output is a lane's result and its flag, which stays as it was unless the instruction sets it.
type output struct {
	value uint64
	flag  bool
}

type hostFunction func(input) output

func bit(flag bool) uint64 {
	if flag {
		return 1
	}
	return 0
}

func signed(x uint64) int64       { return int64(int32(x)) }
func signed24(x uint64) int64     { return int64(x<<40) >> 40 }
func fromF32(x float32) uint64    { return uint64(math.Float32bits(x)) }
func wide(x uint64) float64       { return float64(asF32(x)) }
func asF64(x uint64) float64      { return math.Float64frombits(x) }
func lowBits(width uint64) uint64 { return 1<<width - 1 }

// plain leaves the flag alone.
func plain(f func(a, b, c uint64) uint64) hostFunction {
	return func(in input) output { return output{f(in.a, in.b, in.c), in.flag} }
}

func unaryF32(f func(float64) float64) hostFunction {
	return plain(func(a, _, _ uint64) uint64 { return fromF32(float32(f(wide(a)))) })
}

func binaryF32(f func(a, b float32) float32) hostFunction {
	return plain(func(a, b, _ uint64) uint64 { return fromF32(f(asF32(a), asF32(b))) })
}

// nonZero sets the flag if the result, cut to a width, is not zero.
func nonZero(width uint64, f func(a, b uint64) uint64) hostFunction {
	return func(in input) output {
		value := f(in.a, in.b) & lowBits(width)
		return output{value, value != 0}
	}
}

// carrying sets the flag if the result does not fit in 32 bits.
func carrying(f func(a, b, carry uint64) uint64) hostFunction {
	return func(in input) output {
		value := f(in.a, in.b, bit(in.flag))
		return output{value, value>>32 != 0}
	}
}

func overflowing(f func(a, b int64) int64) hostFunction {
	return func(in input) output {
		value := f(signed(in.a), signed(in.b))
		return output{uint64(value), value != signed(uint64(value))}
	}
}

// choosing gives the first source and sets the flag if a condition holds, and else the second.
func choosing(first func(a, b uint64) bool) hostFunction {
	return func(in input) output {
		if first(in.a, in.b) {
			return output{in.a, true}
		}
		return output{in.b, false}
	}
}

// fused rounds a*b + c once.
func fused(a, b, c uint64) uint64 {
	rough := wide(a)*wide(b) + wide(c)
	if math.IsNaN(rough) || math.IsInf(rough, 0) || rough == 0 {
		return fromF32(float32(rough))
	}
	result, _ := new(big.Float).SetPrec(1000).Add(big.NewFloat(wide(a)*wide(b)), big.NewFloat(wide(c))).Float32()
	return fromF32(result)
}

// unfused rounds the product, and then the sum.
func unfused(a, b, c uint64) uint64 { return fromF32(float32(asF32(a)*asF32(b)) + asF32(c)) }

func saturated(x, lowest, highest float64) uint64 {
	if math.IsNaN(x) {
		return 0
	}
	return uint64(int64(min(max(x, lowest), highest)))
}

// number prefers the source that is not a NaN, as v_min_f32 and v_max_f32 do.
func number(f func(a, b float32) float32) hostFunction {
	return binaryF32(func(a, b float32) float32 {
		switch {
		case math.IsNaN(float64(a)):
			return b
		case math.IsNaN(float64(b)):
			return a
		}
		return f(a, b)
	})
}

func signedField(x, offset, width uint64) uint64 {
	if width == 0 {
		return 0
	}
	unused := 64 - min(width, 64)
	return uint64(signed(x) >> offset << unused >> unused)
}

// ranked returns the nth smallest of three sources.
func ranked(n int, key func(uint64) int64) hostFunction {
	return plain(func(a, b, c uint64) uint64 {
		return uint64(slices.Sorted(slices.Values([]int64{key(a), key(b), key(c)}))[n])
	})
}

func unsigned(x uint64) int64 { return int64(x) }

func holds[T cmp.Ordered](relation string, a, b T) bool {
	less := a < b // With a NaN, not being less differs from being greater or equal.
	return map[string]bool{
		"eq": a == b, "ne": a != b, "lg": a < b || a > b, "lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b, "nlt": !less,
	}[relation]
}

// comparison returns the function that a name such as v_cmp_lt_i32 spells out.
func comparison(name string) hostFunction {
	parts := strings.Split(name, "_")
	relation, kind := parts[2], parts[3]
	return func(in input) output {
		switch kind {
		case "f32":
			return output{flag: holds(relation, asF32(in.a), asF32(in.b))}
		case "i32":
			return output{flag: holds(relation, signed(in.a), signed(in.b))}
		default:
			return output{flag: holds(relation, in.a, in.b)}
		}
	}
}

// onHost returns what an instruction computes, or nil if it is not one of plain arithmetic.
func onHost(name string) hostFunction {
	if strings.Contains(name, "_cmp_") {
		return comparison(name)
	}
	return hostFunctions[strings.TrimSuffix(name, "_e64")]
}

var (
	move    = plain(func(a, _, _ uint64) uint64 { return a })
	reverse = plain(func(a, _, _ uint64) uint64 { return uint64(bits.Reverse32(uint32(a))) })
	choose  = func(in input) output { return output{[]uint64{in.b, in.a}[bit(in.flag)], in.flag} }
)

var hostFunctions = map[string]hostFunction{
	"s_mov_b32":     move,
	"s_mov_b64":     move,
	"s_not_b32":     nonZero(32, func(a, _ uint64) uint64 { return ^a }),
	"s_brev_b32":    reverse,
	"s_abs_i32":     nonZero(32, func(a, _ uint64) uint64 { return uint64(max(signed(a), -signed(a))) }),
	"s_add_u32":     carrying(func(a, b, _ uint64) uint64 { return a + b }),
	"s_sub_u32":     carrying(func(a, b, _ uint64) uint64 { return a - b }),
	"s_addc_u32":    carrying(func(a, b, carry uint64) uint64 { return a + b + carry }),
	"s_subb_u32":    carrying(func(a, b, carry uint64) uint64 { return a - b - carry }),
	"s_add_i32":     overflowing(func(a, b int64) int64 { return a + b }),
	"s_sub_i32":     overflowing(func(a, b int64) int64 { return a - b }),
	"s_min_i32":     choosing(func(a, b uint64) bool { return signed(a) < signed(b) }),
	"s_min_u32":     choosing(func(a, b uint64) bool { return a < b }),
	"s_max_i32":     choosing(func(a, b uint64) bool { return signed(a) > signed(b) }),
	"s_max_u32":     choosing(func(a, b uint64) bool { return a > b }),
	"s_cselect_b32": choose,
	"s_cselect_b64": choose,
	"s_and_b32":     nonZero(32, func(a, b uint64) uint64 { return a & b }),
	"s_and_b64":     nonZero(64, func(a, b uint64) uint64 { return a & b }),
	"s_or_b32":      nonZero(32, func(a, b uint64) uint64 { return a | b }),
	"s_or_b64":      nonZero(64, func(a, b uint64) uint64 { return a | b }),
	"s_xor_b32":     nonZero(32, func(a, b uint64) uint64 { return a ^ b }),
	"s_xor_b64":     nonZero(64, func(a, b uint64) uint64 { return a ^ b }),
	"s_andn2_b32":   nonZero(32, func(a, b uint64) uint64 { return a &^ b }),
	"s_andn2_b64":   nonZero(64, func(a, b uint64) uint64 { return a &^ b }),
	"s_orn2_b32":    nonZero(32, func(a, b uint64) uint64 { return a | ^b }),
	"s_orn2_b64":    nonZero(64, func(a, b uint64) uint64 { return a | ^b }),
	"s_lshl_b32":    nonZero(32, func(a, b uint64) uint64 { return a << (b % 32) }),
	"s_lshl_b64":    nonZero(64, func(a, b uint64) uint64 { return a << (b % 64) }),
	"s_lshr_b32":    nonZero(32, func(a, b uint64) uint64 { return a >> (b % 32) }),
	"s_lshr_b64":    nonZero(64, func(a, b uint64) uint64 { return a >> (b % 64) }),
	"s_ashr_i32":    nonZero(32, func(a, b uint64) uint64 { return uint64(signed(a) >> (b % 32)) }),
	"s_ashr_i64":    nonZero(64, func(a, b uint64) uint64 { return uint64(int64(a) >> (b % 64)) }),
	"s_bfe_u32":     nonZero(32, func(a, b uint64) uint64 { return a >> (b % 32) & lowBits(b>>16%128) }),
	"s_bfe_i32":     nonZero(32, func(a, b uint64) uint64 { return signedField(a, b%32, b>>16%128) }),
	"s_bfm_b32":     plain(func(a, b, _ uint64) uint64 { return lowBits(a%32) << (b % 32) }),
	"s_mul_i32":     plain(func(a, b, _ uint64) uint64 { return a * b }),
	"s_mul_hi_u32":  plain(func(a, b, _ uint64) uint64 { return a * b >> 32 }),

	"v_mov_b32":        move,
	"v_not_b32":        plain(func(a, _, _ uint64) uint64 { return ^a }),
	"v_bfrev_b32":      reverse,
	"v_ffbh_u32":       plain(func(a, _, _ uint64) uint64 { return uint64(bits.LeadingZeros32(uint32(a))) | -bit(a == 0) }),
	"v_cvt_f64_i32":    plain(func(a, _, _ uint64) uint64 { return math.Float64bits(float64(signed(a))) }),
	"v_cvt_f64_u32":    plain(func(a, _, _ uint64) uint64 { return math.Float64bits(float64(a)) }),
	"v_cvt_f64_f32":    plain(func(a, _, _ uint64) uint64 { return math.Float64bits(wide(a)) }),
	"v_cvt_f32_f64":    plain(func(a, _, _ uint64) uint64 { return fromF32(float32(asF64(a))) }),
	"v_cvt_f32_i32":    plain(func(a, _, _ uint64) uint64 { return fromF32(float32(signed(a))) }),
	"v_cvt_f32_u32":    plain(func(a, _, _ uint64) uint64 { return fromF32(float32(a)) }),
	"v_cvt_f32_ubyte0": plain(func(a, _, _ uint64) uint64 { return fromF32(float32(a % 256)) }),
	"v_cvt_u32_f32":    plain(func(a, _, _ uint64) uint64 { return saturated(wide(a), 0, math.MaxUint32) }),
	"v_cvt_i32_f32":    plain(func(a, _, _ uint64) uint64 { return saturated(wide(a), math.MinInt32, math.MaxInt32) }),
	"v_trunc_f32":      unaryF32(math.Trunc),
	"v_rndne_f32":      unaryF32(math.RoundToEven),
	"v_sqrt_f32":       unaryF32(math.Sqrt),
	"v_rcp_f32":        unaryF32(func(a float64) float64 { return 1 / a }),
	"v_rcp_iflag_f32":  unaryF32(func(a float64) float64 { return 1 / a }),

	"v_add_f32":    binaryF32(func(a, b float32) float32 { return a + b }),
	"v_sub_f32":    binaryF32(func(a, b float32) float32 { return a - b }),
	"v_subrev_f32": binaryF32(func(a, b float32) float32 { return b - a }),
	"v_mul_f32":    binaryF32(func(a, b float32) float32 { return a * b }),
	"v_min_f32":    number(func(a, b float32) float32 { return min(a, b) }),
	"v_max_f32":    number(func(a, b float32) float32 { return max(a, b) }),
	"v_fma_f32":    plain(fused),
	"v_fmac_f32":   plain(fused),
	"v_mad_f32":    plain(unfused),
	"v_mac_f32":    plain(unfused),
	"v_madak_f32":  plain(unfused),
	"v_madmk_f32":  plain(func(a, b, constant uint64) uint64 { return unfused(a, constant, b) }),
	"v_add_f64":    plain(func(a, b, _ uint64) uint64 { return math.Float64bits(asF64(a) + asF64(b)) }),
	"v_mul_f64":    plain(func(a, b, _ uint64) uint64 { return math.Float64bits(asF64(a) * asF64(b)) }),

	"v_cndmask_b32":    func(in input) output { return choose(input{a: in.b, b: in.a, flag: in.flag}) },
	"v_add_co_u32":     carrying(func(a, b, _ uint64) uint64 { return a + b }),
	"v_sub_co_u32":     carrying(func(a, b, _ uint64) uint64 { return a - b }),
	"v_subrev_co_u32":  carrying(func(a, b, _ uint64) uint64 { return b - a }),
	"v_addc_co_u32":    carrying(func(a, b, carry uint64) uint64 { return a + b + carry }),
	"v_subb_co_u32":    carrying(func(a, b, carry uint64) uint64 { return a - b - carry }),
	"v_subbrev_co_u32": carrying(func(a, b, carry uint64) uint64 { return b - a - carry }),
	"v_add_u32":        plain(func(a, b, _ uint64) uint64 { return a + b }),
	"v_sub_u32":        plain(func(a, b, _ uint64) uint64 { return a - b }),
	"v_subrev_u32":     plain(func(a, b, _ uint64) uint64 { return b - a }),
	"v_add3_u32":       plain(func(a, b, c uint64) uint64 { return a + b + c }),
	"v_mul_lo_u32":     plain(func(a, b, _ uint64) uint64 { return a * b }),
	"v_mul_hi_u32":     plain(func(a, b, _ uint64) uint64 { return a * b >> 32 }),
	"v_mul_i32_i24":    plain(func(a, b, _ uint64) uint64 { return uint64(signed24(a) * signed24(b)) }),
	"v_mul_u32_u24":    plain(func(a, b, _ uint64) uint64 { return a & lowBits(24) * (b & lowBits(24)) }),
	"v_mad_i32_i24":    plain(func(a, b, c uint64) uint64 { return uint64(signed24(a)*signed24(b)) + c }),
	"v_mad_u32_u24":    plain(func(a, b, c uint64) uint64 { return a&lowBits(24)*(b&lowBits(24)) + c }),
	"v_mad_u64_u32":    func(in input) output { return output{in.a*in.b + in.c, in.a*in.b+in.c < in.c} },
	"v_min_i32":        plain(func(a, b, _ uint64) uint64 { return uint64(min(signed(a), signed(b))) }),
	"v_max_i32":        plain(func(a, b, _ uint64) uint64 { return uint64(max(signed(a), signed(b))) }),
	"v_min_u32":        plain(func(a, b, _ uint64) uint64 { return min(a, b) }),
	"v_max_u32":        plain(func(a, b, _ uint64) uint64 { return max(a, b) }),
	"v_min3_i32":       ranked(0, signed),
	"v_med3_i32":       ranked(1, signed),
	"v_max3_i32":       ranked(2, signed),
	"v_min3_u32":       ranked(0, unsigned),
	"v_med3_u32":       ranked(1, unsigned),
	"v_max3_u32":       ranked(2, unsigned),
	"v_and_b32":        plain(func(a, b, _ uint64) uint64 { return a & b }),
	"v_or_b32":         plain(func(a, b, _ uint64) uint64 { return a | b }),
	"v_xor_b32":        plain(func(a, b, _ uint64) uint64 { return a ^ b }),
	"v_lshlrev_b32":    plain(func(a, b, _ uint64) uint64 { return b << (a % 32) }),
	"v_lshrrev_b32":    plain(func(a, b, _ uint64) uint64 { return b >> (a % 32) }),
	"v_ashrrev_i32":    plain(func(a, b, _ uint64) uint64 { return uint64(signed(b) >> (a % 32)) }),
	"v_lshlrev_b64":    plain(func(a, b, _ uint64) uint64 { return b << (a % 64) }),
	"v_ashrrev_i64":    plain(func(a, b, _ uint64) uint64 { return uint64(int64(b) >> (a % 64)) }),
	"v_lshl_add_u32":   plain(func(a, b, c uint64) uint64 { return a<<(b%32) + c }),
	"v_lshl_or_b32":    plain(func(a, b, c uint64) uint64 { return a<<(b%32) | c }),
	"v_add_lshl_u32":   plain(func(a, b, c uint64) uint64 { return (a + b) << (c % 32) }),
	"v_bfe_u32":        plain(func(a, b, c uint64) uint64 { return a >> (b % 32) & lowBits(c%32) }),
	"v_bfe_i32":        plain(func(a, b, c uint64) uint64 { return signedField(a, b%32, c%32) }),
}
