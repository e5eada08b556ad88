package refute

import (
	"math"
	"math/bits"
	"strings"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// The intrinsics of packages math and f32 whose results are not rational. They are judged as the
// real functions that they approximate, to the accuracy of float64.
var (
	unaryMaths = map[string]func(float64) float64{
		"Sqrt": math.Sqrt, "Rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) }, "Cbrt": math.Cbrt,
		"Exp": math.Exp, "Exp2": math.Exp2, "Expm1": math.Expm1, "Log": math.Log, "Log2": math.Log2, "Log10": math.Log10, "Log1p": math.Log1p,
		"Asin": math.Asin, "Acos": math.Acos, "Atan": math.Atan,
		"Sinh": math.Sinh, "Cosh": math.Cosh, "Tanh": math.Tanh, "Asinh": math.Asinh, "Acosh": math.Acosh, "Atanh": math.Atanh,
		"Erf": math.Erf, "Erfc": math.Erfc, "Erfinv": math.Erfinv, "Erfcinv": math.Erfcinv, "Gamma": math.Gamma,
	}
	// waves have zeros near which only their absolute error is small.
	waves = map[string]func(float64) float64{
		"Sin": math.Sin, "Cos": math.Cos, "Tan": math.Tan, "J0": math.J0, "J1": math.J1, "Y0": math.Y0, "Y1": math.Y1,
	}
	binaryMaths = map[string]func(x, y float64) float64{"Hypot": math.Hypot, "Pow": math.Pow, "Atan2": math.Atan2}
)

// exactMaths are the intrinsics from floats to a float that need no approximation.
var exactMaths = map[string]func(x tuple) *ball{
	"Abs":         func(x tuple) *ball { return x[0].re.abs() },
	"Floor":       func(x tuple) *ball { return x[0].re.floor() },
	"Ceil":        func(x tuple) *ball { return x[0].re.ceil() },
	"Trunc":       func(x tuple) *ball { return x[0].re.trunc() },
	"Round":       func(x tuple) *ball { return x[0].re.round() },
	"RoundToEven": func(x tuple) *ball { return x[0].re.roundToEven() },
	"Min":         func(x tuple) *ball { return x[0].re.extreme(x[1].re, -1) },
	"Max":         func(x tuple) *ball { return x[0].re.extreme(x[1].re, 1) },
	"Dim":         func(x tuple) *ball { return x[0].re.sub(x[1].re).extreme(zero, 1) },
	"FMA":         func(x tuple) *ball { return x[0].re.mul(x[1].re).add(x[2].re) },
	"Mod":         func(x tuple) *ball { return remainder(x[0].re, x[1].re, (*ball).trunc) },
	"Remainder":   func(x tuple) *ball { return remainder(x[0].re, x[1].re, (*ball).roundToEven) },
	"Ldexp":       func(x tuple) *ball { return x[0].re.mul(powerOfTwo(x[1].bits)) },
	"Inf":         func(x tuple) *ball { return exactly(math.Inf(int(max(min(x[0].bits, 0), -1)))) },
	"Copysign": func(x tuple) *ball {
		if x[1].re.special() < 0 {
			return x[0].re.abs().neg()
		}
		return x[0].re.abs()
	},
	"Float32frombits": func(x tuple) *ball { return exactly(float64(math.Float32frombits(uint32(x[0].bits)))) },
	"Float64frombits": func(x tuple) *ball { return exactly(math.Float64frombits(uint64(x[0].bits))) },
	"Nextafter":       func(x tuple) *ball { return exactly(math.Nextafter(x[0].re.float(64), x[1].re.near)) },
	"Nextafter32": func(x tuple) *ball {
		return exactly(float64(math.Nextafter32(float32(x[0].re.float(32)), float32(x[1].re.near))))
	},
}

func remainder(x, y *ball, toWhole func(*ball) *ball) *ball {
	if !y.isFinite() {
		giveUp()
	}
	return x.sub(toWhole(x.quo(y)).mul(y))
}

func powerOfTwo(exponent int64) *ball {
	const largest = 1 << 12
	return around(newMid().SetMantExp(half.mid, int(min(max(exponent, -largest), largest))+1), 0)
}

// intrinsic returns the results of a Call.
func intrinsic(call *ir.Instr, args tuple) (results tuple) {
	name := call.Text[strings.LastIndexByte(call.Text, '.')+1:]
	if strings.HasPrefix(call.Text, "math/bits.") {
		results = bitsIntrinsic(name, call.Args[0].Kind.Bits(), args)
	} else {
		results = mathIntrinsic(name, args)
	}
	for i := range results {
		v := &results[i]
		if kind := call.Results[i].Kind; kind.IsInteger() {
			*v = integer(kind, v.bits)
		}
		for _, arg := range args {
			v.drawn, v.wrapped = v.drawn || arg.drawn, v.wrapped || arg.wrapped
		}
		if v.re != nil && !v.re.isFinite() {
			*v = checkSpecial(*v, v.drawn, args...)
		}
	}
	return results
}

func mathIntrinsic(name string, args tuple) tuple {
	x := args[0].re
	switch {
	case exactMaths[name] != nil:
		return tuple{{re: exactMaths[name](args)}}
	case unaryMaths[name] != nil:
		return tuple{{re: enclose(func(x, _ float64) float64 { return unaryMaths[name](x) }, x, zero)}}
	case waves[name] != nil:
		return tuple{{re: wave(waves[name], x)}}
	case binaryMaths[name] != nil:
		return tuple{{re: enclose(binaryMaths[name], x, args[1].re)}}
	}
	switch name {
	case "IsNaN":
		return tuple{boolean(x.isNaN())}
	case "IsInf":
		return tuple{boolean(math.IsInf(x.near, int(min(max(args[1].bits, -1), 1))))}
	case "Signbit":
		return tuple{boolean(x.special() < 0)}
	case "Float32bits":
		return tuple{{bits: int64(math.Float32bits(float32(x.float(32))))}}
	case "Float64bits":
		return tuple{{bits: int64(math.Float64bits(x.float(64)))}}
	case "Sincos":
		return tuple{{re: wave(math.Sin, x)}, {re: wave(math.Cos, x)}}
	case "Modf":
		return tuple{{re: x.trunc()}, {re: x.sub(x.trunc())}}
	case "Frexp":
		if !x.isFinite() || x.isZero() {
			return tuple{{re: x}, {}}
		}
		exponent := int64(x.mid.MantExp(nil))
		fraction := x.mul(powerOfTwo(-exponent))
		// This gives up if the ball holds numbers with different exponents.
		fraction.add(fraction).floor()
		return tuple{{re: fraction}, {bits: exponent}}
	}
	panic(inconclusive{})
}

func wave(f func(float64) float64, x *ball) *ball {
	if x.radius > 0x1p-10 || math.Abs(x.near) > 0x1p30 {
		giveUp()
	}
	y := enclose(func(x, _ float64) float64 { return f(x) }, x, zero)
	if y.radius > 0 {
		y.radius += 0x1p-48
	}
	return y
}

// bitsIntrinsic computes a function of package math/bits on words of so many bits.
func bitsIntrinsic(name string, width int, args tuple) tuple {
	x, y, z := uint64(args[0].bits), uint64(args[min(1, len(args)-1)].bits), uint64(args[len(args)-1].bits)
	one := func(n uint64) tuple { return tuple{{bits: int64(n)}} }
	two := func(first, second uint64) tuple { return tuple{{bits: int64(first)}, {bits: int64(second)}} }
	switch strings.TrimRight(name, "123468") {
	case "Len":
		return one(uint64(bits.Len64(x)))
	case "LeadingZeros":
		return one(uint64(width - bits.Len64(x)))
	case "TrailingZeros":
		return one(uint64(min(bits.TrailingZeros64(x), width)))
	case "OnesCount":
		return one(uint64(bits.OnesCount64(x)))
	case "Reverse":
		return one(bits.Reverse64(x) >> (64 - width))
	case "ReverseBytes":
		return one(bits.ReverseBytes64(x) >> (64 - width))
	case "RotateLeft":
		return one(x<<(y%uint64(width)) | x>>(uint64(width)-y%uint64(width)))
	case "Add":
		sum, carry := bits.Add64(x, y, z&1)
		return two(sum, carry|sum>>width)
	case "Sub":
		return two(bits.Sub64(x, y, z&1))
	case "Mul":
		high, low := bits.Mul64(x, y)
		return two(high|low>>width, low)
	}
	panic(inconclusive{})
}
