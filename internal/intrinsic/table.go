package intrinsic

import (
	"math"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gpugen/gpugen/rt/abi/halfbits"
	"github.com/gpugen/gpugen/rt/f32"
)

// Rsqrt is f32.Rsqrt. RsqrtOfNormal, which only the compiler calls, is the same on a GPU for any argument that is not subnormal.
var (
	Rsqrt         = &Func{Path: F32Path, Name: "Rsqrt", Device: "Rsqrt", Cost: 4, Accuracy: Relative, Real: rsqrt, function: reflect.ValueOf(f32.Rsqrt)}
	RsqrtOfNormal = &Func{Path: "gpugen", Name: "RsqrtOfNormal", Device: "RsqrtOfNormal", Cost: 1, Accuracy: Relative, Real: rsqrt, function: Rsqrt.function}
)

// The conversions of package half, between a float32 and the bits of a 16-bit float.
var (
	WidenF16   = ofHalf("WidenF16", halfbits.WidenF16)
	WidenBF16  = ofHalf("WidenBF16", halfbits.WidenBF16)
	NarrowF16  = ofHalf("NarrowF16", halfbits.NarrowF16)
	NarrowBF16 = ofHalf("NarrowBF16", halfbits.NarrowBF16)
)

func rsqrt(x, _ float64) float64 { return 1 / math.Sqrt(x) }

// In a row, each cost follows its function.
var table = slices.Concat(
	[]*Func{Rsqrt, RsqrtOfNormal, WidenF16, WidenBF16, NarrowF16, NarrowBF16},

	neverNegative(twins("Abs", Exact, f32.Abs, 1, math.Abs, 1)),
	twins("Ceil", Exact, f32.Ceil, 1, math.Ceil, 1),
	twins("Copysign", Exact, f32.Copysign, 1, math.Copysign, 1),
	twins("FMA", Exact, f32.FMA, 1, math.FMA, 1),
	twins("Floor", Exact, f32.Floor, 1, math.Floor, 1),
	twins("Inf", Exact, f32.Inf, 2, math.Inf, 2),
	twins("IsInf", Exact, f32.IsInf, 2, math.IsInf, 2),
	twins("IsNaN", Exact, f32.IsNaN, 1, math.IsNaN, 1),
	twins("Mod", Exact, f32.Mod, 32, math.Mod, 48),
	twins("NaN", Exact, f32.NaN, 1, math.NaN, 1),
	twins("Remainder", Exact, f32.Remainder, 40, math.Remainder, 56),
	twins("Round", Exact, f32.Round, 3, math.Round, 3),
	twins("RoundToEven", Exact, f32.RoundToEven, 1, math.RoundToEven, 1),
	twins("Signbit", Exact, f32.Signbit, 1, math.Signbit, 1),
	neverNegative(twins("Sqrt", Exact, f32.Sqrt, 10, math.Sqrt, 20)),
	twins("Trunc", Exact, f32.Trunc, 1, math.Trunc, 1),

	twins("Acos", Relative, f32.Acos, 24, math.Acos, 48),
	twins("Acosh", Relative, f32.Acosh, 40, math.Acosh, 96),
	twins("Asin", Relative, f32.Asin, 24, math.Asin, 48),
	twins("Asinh", Relative, f32.Asinh, 40, math.Asinh, 96),
	twins("Atan", Relative, f32.Atan, 20, math.Atan, 48),
	twins("Atan2", Relative, f32.Atan2, 40, math.Atan2, 80),
	twins("Atanh", Relative, f32.Atanh, 36, math.Atanh, 80),
	twins("Cbrt", Relative, f32.Cbrt, 16, math.Cbrt, 40),
	neverNegative(twins("Cosh", Relative, f32.Cosh, 16, math.Cosh, 40)),
	twins("Erf", Relative, f32.Erf, 24, math.Erf, 64),
	twins("Erfc", Relative, f32.Erfc, 40, math.Erfc, 96),
	twins("Erfinv", Relative, f32.Erfinv, 24, math.Erfinv, 96),
	neverNegative(twins("Exp", Relative, f32.Exp, 10, math.Exp, 28)),
	neverNegative(twins("Exp2", Relative, f32.Exp2, 4, math.Exp2, 28)),
	twins("Expm1", Relative, f32.Expm1, 20, math.Expm1, 36),
	twins("Gamma", Relative, f32.Gamma, 80, math.Gamma, 160),
	neverNegative(twins("Hypot", Relative, f32.Hypot, 20, math.Hypot, 36)),
	twins("Log", Relative, f32.Log, 24, math.Log, 48),
	twins("Log10", Relative, f32.Log10, 24, math.Log10, 48),
	twins("Log1p", Relative, f32.Log1p, 28, math.Log1p, 64),
	twins("Log2", Relative, f32.Log2, 24, math.Log2, 48),
	twins("Pow", Relative, f32.Pow, 64, math.Pow, 160),
	twins("Sinh", Relative, f32.Sinh, 24, math.Sinh, 56),
	twins("Tanh", Relative, f32.Tanh, 16, math.Tanh, 48),

	twins("Cos", Absolute, f32.Cos, 28, math.Cos, 48),
	twins("Sin", Absolute, f32.Sin, 28, math.Sin, 48),
	twins("Sincos", Absolute, f32.Sincos, 36, math.Sincos, 64),
	twins("Tan", Absolute, f32.Tan, 32, math.Tan, 64),

	ofMath("Dim", Exact, math.Dim, 3),
	ofMath("Float32bits", Exact, math.Float32bits, 1),
	ofMath("Float32frombits", Exact, math.Float32frombits, 1),
	ofMath("Float64bits", Exact, math.Float64bits, 1),
	ofMath("Float64frombits", Exact, math.Float64frombits, 1),
	ofMath("Frexp", Exact, math.Frexp, 12),
	ofMath("Ldexp", Exact, math.Ldexp, 16),
	ofMath("Max", Exact, math.Max, 12),
	ofMath("Min", Exact, math.Min, 12),
	ofMath("Modf", Exact, math.Modf, 3),
	ofMath("Nextafter", Exact, math.Nextafter, 16),
	ofMath("Nextafter32", Exact, math.Nextafter32, 12),
	ofMath("Erfcinv", Relative, math.Erfcinv, 96),
	ofMath("J0", Absolute, math.J0, 128),
	ofMath("J1", Absolute, math.J1, 128),
	ofMath("Y0", Absolute, math.Y0, 160),
	ofMath("Y1", Absolute, math.Y1, 160),

	// The cost is for up to 32 bits, and doubles for 64.
	ofBits("Add", 3, bits.Add32, bits.Add64),
	ofBits("Sub", 3, bits.Sub32, bits.Sub64),
	ofBits("Mul", 3, bits.Mul32, bits.Mul64),
	ofBits("LeadingZeros", 2, bits.LeadingZeros8, bits.LeadingZeros16, bits.LeadingZeros32, bits.LeadingZeros64),
	ofBits("Len", 2, bits.Len8, bits.Len16, bits.Len32, bits.Len64),
	ofBits("OnesCount", 1, bits.OnesCount8, bits.OnesCount16, bits.OnesCount32, bits.OnesCount64),
	ofBits("Reverse", 1, bits.Reverse8, bits.Reverse16, bits.Reverse32, bits.Reverse64),
	ofBits("ReverseBytes", 1, bits.ReverseBytes16, bits.ReverseBytes32, bits.ReverseBytes64),
	ofBits("RotateLeft", 1, bits.RotateLeft8, bits.RotateLeft16, bits.RotateLeft32, bits.RotateLeft64),
	ofBits("TrailingZeros", 3, bits.TrailingZeros8, bits.TrailingZeros16, bits.TrailingZeros32, bits.TrailingZeros64),
)

var byFullName = func() map[string]*Func {
	funcs := map[string]*Func{}
	for _, f := range table {
		funcs[f.FullName()] = f
	}
	return funcs
}()

// A goFunc is a function of any signature, from which its intrinsic gets its kinds.
type goFunc any

func ofMath(name string, accuracy Accuracy, function goFunc, cost int) []*Func {
	f := &Func{Path: MathPath, Name: name, Cost: cost, Accuracy: accuracy, function: reflect.ValueOf(function)}
	f.Device = strings.TrimSuffix(name, strconv.Itoa(widthOf(f.function)))
	switch function := function.(type) {
	case func(float64) float64:
		f.Real = func(x, _ float64) float64 { return function(x) }
	case func(x, y float64) float64:
		f.Real = function
	}
	return []*Func{f}
}

func ofHalf(name string, function goFunc) *Func {
	return &Func{Path: HalfPath, Name: name, Device: name, Cost: 1, function: reflect.ValueOf(function)}
}

// twins are a function of package f32 and its namesake in package math.
func twins(name string, accuracy Accuracy, single goFunc, singleCost int, double goFunc, doubleCost int) []*Func {
	funcs := ofMath(name, accuracy, double, doubleCost)
	twin := *funcs[0]
	twin.Path, twin.Cost, twin.function = F32Path, singleCost, reflect.ValueOf(single)
	return append(funcs, &twin)
}

func neverNegative(funcs []*Func) []*Func {
	for _, f := range funcs {
		f.NeverNegative = true
	}
	return funcs
}

// ofBits returns a function of package math/bits at each of its widths, of which the last is 64, and over uint.
func ofBits(name string, cost int, widths ...goFunc) (funcs []*Func) {
	for _, function := range widths {
		value := reflect.ValueOf(function)
		width := widthOf(value)
		funcs = append(funcs, &Func{Path: BitsPath, Name: name + strconv.Itoa(width), Device: name, Cost: cost * max(width/32, 1), function: value})
	}
	plain := *funcs[len(funcs)-1]
	plain.Name, plain.TakesUint = name, true
	return append(funcs, &plain)
}

// widthOf returns the bits of a function's first parameter, if it has one.
func widthOf(function reflect.Value) int {
	if function.Type().NumIn() == 0 {
		return 0
	}
	return function.Type().In(0).Bits()
}
