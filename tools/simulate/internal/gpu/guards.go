package gpu

import (
	"errors"
	"math"
)

// sources holds the bits of one lane's source operands.
type sources [3]uint64

// A guard refuses the values for which MGPUSim computes an instruction wrongly.
type guard func(sources) error

func asF32(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

func isDenormal(bits uint64) bool { return bits&0x7f800000 == 0 && bits&0x007fffff != 0 }

// exactProduct allows a fused multiply-add where rounding the product changes nothing.
func exactProduct(s sources) error {
	if exact := float64(asF32(s[0])) * float64(asF32(s[1])); !math.IsNaN(exact) && float64(float32(exact)) != exact {
		return errors.New("the simulator does not fuse a multiply-add, and this product is not exact")
	}
	return nil
}

// normalProduct is for an unfused multiply-add, whose product the hardware always flushes.
func normalProduct(s sources) error {
	if isDenormal(uint64(math.Float32bits(asF32(s[0]) * asF32(s[1])))) {
		return errors.New("the hardware flushes this denormal product to zero, and the simulator does not")
	}
	return nil
}

// normalProductByConstant is for v_madmk_f32, whose constant factor is decoded last.
func normalProductByConstant(s sources) error { return normalProduct(sources{s[0], s[2]}) }

func noNaN(s sources) error {
	if math.IsNaN(float64(asF32(s[0]))) || math.IsNaN(float64(asF32(s[1]))) {
		return errors.New("the simulator mishandles a NaN here")
	}
	return nil
}

func shiftBelow64(s sources) error {
	if s[0] >= 64 {
		return errors.New("the simulator does not wrap a shift of 64 or more")
	}
	return nil
}

// scalarFieldInWord is for s_bfe_i32, whose second source packs the field's offset and width.
func scalarFieldInWord(s sources) error { return fieldInWord(sources{s[0], s[1], s[1] >> 16 & 0x7f}) }

// vectorFieldInWord is for v_bfe_i32, which uses five bits of the width.
func vectorFieldInWord(s sources) error { return fieldInWord(sources{s[0], s[1], s[2] & 31}) }

func fieldInWord(s sources) error {
	if offset, width := s[1]&31, s[2]; offset+width > 32 {
		return errors.New("the simulator does not extend the sign of a field that passes bit 31")
	}
	return nil
}

func distinct(s sources) error {
	if s[0] == s[1] || s[1] == s[2] || s[0] == s[2] {
		return errors.New("the simulator can miss the median of values that repeat")
	}
	return nil
}

func factorsIn24Bits(s sources) error {
	if (s[0]|s[1])>>24 != 0 {
		return errors.New("the simulator does not cut these factors to 24 bits")
	}
	return nil
}
