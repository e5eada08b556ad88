// Package f32 is package math for float32.
//
// In a kernel each function is one single-precision device function, which is
// much cheaper than converting to float64 and calling package math. As plain Go
// each computes in float64 and rounds once. Special cases are those of the
// function of the same name in package math.
//
// [Abs], [Copysign], [Sqrt], [FMA], [Mod], [Remainder] and the functions that
// round to a whole number give the same value on every device. The others may
// differ between plain Go, the CPU's compiled loops and a GPU by a few units in
// the last place.
package f32

import "math"

const signBit = 1 << 31

// Abs returns the absolute value of x.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signBit) }

// Copysign returns a value with the magnitude of f and the sign of sign.
func Copysign(f, sign float32) float32 {
	return math.Float32frombits(math.Float32bits(f)&^signBit | math.Float32bits(sign)&signBit)
}

// Signbit reports whether x is negative or negative zero.
func Signbit(x float32) bool { return math.Float32bits(x)&signBit != 0 }

// Inf returns positive infinity if sign >= 0, and negative infinity otherwise.
func Inf(sign int) float32 { return float32(math.Inf(sign)) }

// IsInf reports whether x is positive infinity (sign > 0), negative infinity
// (sign < 0) or either (sign == 0).
func IsInf(x float32, sign int) bool { return math.IsInf(float64(x), sign) }

// NaN returns an IEEE 754 "not a number" value.
func NaN() float32 { return float32(math.NaN()) }

// IsNaN reports whether x is an IEEE 754 "not a number" value.
func IsNaN(x float32) bool { return math.IsNaN(float64(x)) }

// Floor returns the greatest whole number that is at most x.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil returns the least whole number that is at least x.
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc returns x without its fraction.
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// Round returns the nearest whole number, rounding half away from zero.
func Round(x float32) float32 { return float32(math.Round(float64(x))) }

// RoundToEven returns the nearest whole number, rounding half to even.
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Mod returns the remainder of x/y that has the sign of x.
func Mod(x, y float32) float32 { return float32(math.Mod(float64(x), float64(y))) }

// Remainder returns the IEEE 754 remainder of x/y.
func Remainder(x, y float32) float32 { return float32(math.Remainder(float64(x), float64(y))) }

// Sqrt returns the square root of x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Rsqrt returns 1/Sqrt(x), without rounding the root first.
func Rsqrt(x float32) float32 { return float32(1 / math.Sqrt(float64(x))) }

// Cbrt returns the cube root of x.
func Cbrt(x float32) float32 { return float32(math.Cbrt(float64(x))) }

// Hypot returns Sqrt(p*p + q*q), without needless overflow or underflow.
func Hypot(p, q float32) float32 { return float32(math.Hypot(float64(p), float64(q))) }

// Pow returns x**y.
func Pow(x, y float32) float32 { return float32(math.Pow(float64(x), float64(y))) }

// Exp returns e**x.
func Exp(x float32) float32 { return float32(math.Exp(float64(x))) }

// Exp2 returns 2**x.
func Exp2(x float32) float32 { return float32(math.Exp2(float64(x))) }

// Expm1 returns e**x - 1, accurately when x is near zero.
func Expm1(x float32) float32 { return float32(math.Expm1(float64(x))) }

// Log returns the natural logarithm of x.
func Log(x float32) float32 { return float32(math.Log(float64(x))) }

// Log2 returns the binary logarithm of x.
func Log2(x float32) float32 { return float32(math.Log2(float64(x))) }

// Log10 returns the decimal logarithm of x.
func Log10(x float32) float32 { return float32(math.Log10(float64(x))) }

// Log1p returns Log(1 + x), accurately when x is near zero.
func Log1p(x float32) float32 { return float32(math.Log1p(float64(x))) }

// Sin returns the sine of x radians.
func Sin(x float32) float32 { return float32(math.Sin(float64(x))) }

// Cos returns the cosine of x radians.
func Cos(x float32) float32 { return float32(math.Cos(float64(x))) }

// Tan returns the tangent of x radians.
func Tan(x float32) float32 { return float32(math.Tan(float64(x))) }

// Sincos returns Sin(x) and Cos(x).
func Sincos(x float32) (sin, cos float32) {
	s, c := math.Sincos(float64(x))
	return float32(s), float32(c)
}

// Asin returns the arcsine of x, in radians.
func Asin(x float32) float32 { return float32(math.Asin(float64(x))) }

// Acos returns the arccosine of x, in radians.
func Acos(x float32) float32 { return float32(math.Acos(float64(x))) }

// Atan returns the arctangent of x, in radians.
func Atan(x float32) float32 { return float32(math.Atan(float64(x))) }

// Atan2 returns the angle of the point (x, y), in radians.
func Atan2(y, x float32) float32 { return float32(math.Atan2(float64(y), float64(x))) }

// Sinh returns the hyperbolic sine of x.
func Sinh(x float32) float32 { return float32(math.Sinh(float64(x))) }

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float32) float32 { return float32(math.Cosh(float64(x))) }

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float32) float32 { return float32(math.Tanh(float64(x))) }

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(x float32) float32 { return float32(math.Asinh(float64(x))) }

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh(x float32) float32 { return float32(math.Acosh(float64(x))) }

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh(x float32) float32 { return float32(math.Atanh(float64(x))) }

// Erf returns the error function of x.
func Erf(x float32) float32 { return float32(math.Erf(float64(x))) }

// Erfc returns the complementary error function of x.
func Erfc(x float32) float32 { return float32(math.Erfc(float64(x))) }

// Erfinv returns the inverse error function of x.
func Erfinv(x float32) float32 { return float32(math.Erfinv(float64(x))) }

// Gamma returns the Gamma function of x.
func Gamma(x float32) float32 { return float32(math.Gamma(float64(x))) }
