// Package halfbits converts between float32 and the bits of 16-bit floats, for package half and for generated code.
// Each function is one instruction on a GPU. Programs should use package half.
package halfbits

import "math"

const (
	signBit  = 1 << 15
	infinity = 0xff << 23 // as a float32

	// nan is what a GPU's narrowing gives for any NaN, in both formats.
	nan = 0x7fff

	f16Infinity = 0x1f << 10
	// f16Dropped is how many bits of a float32's fraction a float16 lacks.
	f16Dropped = 23 - 10
	// f16Rebias is the difference of the exponents' biases, in a float32's place.
	f16Rebias = (127 - 15) << 23
	// f16LeastNormal is 2^-14 as a float32, and f16Overflow is 65520, the least that rounds to infinity.
	f16LeastNormal, f16Overflow = f16Rebias + 1<<23, 0x477ff000
)

// WidenF16 returns the value of an IEEE 754 binary16.
func WidenF16(h uint16) float32 {
	bits := uint32(h&^signBit)<<f16Dropped + f16Rebias
	switch h & f16Infinity {
	case 0:
		// No operand is a subnormal float32, which would be slow.
		bits = math.Float32bits(math.Float32frombits(bits+1<<23) - 0x1p-14)
	case f16Infinity:
		bits |= infinity
	}
	return math.Float32frombits(bits | uint32(h&signBit)<<16)
}

// NarrowF16 returns the nearest binary16, or the even one of two.
func NarrowF16(x float32) uint16 {
	bits := math.Float32bits(x)
	sign, magnitude := uint16(bits>>16)&signBit, bits&^(signBit<<16)
	switch {
	case magnitude > infinity:
		return nan
	case magnitude >= f16Overflow:
		return sign | f16Infinity
	case magnitude < f16LeastNormal:
		// The last place of 0.5 is that of a subnormal float16, so the addition does the rounding.
		return sign | uint16(math.Float32bits(math.Float32frombits(magnitude)+0.5))
	}
	return sign | roundedShift(magnitude-f16Rebias, f16Dropped)
}

// WidenBF16 returns the value of a bfloat16.
func WidenBF16(h uint16) float32 { return math.Float32frombits(uint32(h) << 16) }

// NarrowBF16 returns the nearest bfloat16, or the even one of two.
func NarrowBF16(x float32) uint16 {
	if x != x {
		return nan
	}
	return roundedShift(math.Float32bits(x), 16)
}

// roundedShift drops the low bits of a float. A carry out of the fraction rightly raises the exponent.
func roundedShift(bits, dropped uint32) uint16 {
	return uint16((bits + 1<<(dropped-1) - 1 + bits>>dropped&1) >> dropped)
}
