package refute

import (
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/internal/intrinsic"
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

// callIntrinsic returns the results of a Call.
func callIntrinsic(call *ir.Instr, args tuple) (results tuple) {
	switch f := call.Intrinsic(); f.Path {
	case intrinsic.BitsPath:
		results = bitsIntrinsic(f, args)
	case intrinsic.HalfPath:
		results = tuple{halfIntrinsic(f, args[0])}
	default:
		results = mathIntrinsic(f, args)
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

// mathIntrinsic judges a function whose results are not rational as the real function that it approximates.
func mathIntrinsic(f *intrinsic.Func, args tuple) tuple {
	x := args[0].re
	switch {
	case exactMaths[f.Name] != nil:
		return tuple{{re: exactMaths[f.Name](args)}}
	case f.Real == nil:
	case f.Accuracy == intrinsic.Absolute:
		return tuple{{re: wave(func(x float64) float64 { return f.Real(x, 0) }, x)}}
	case len(args) == 2:
		return tuple{{re: enclose(f.Real, x, args[1].re)}}
	default:
		return tuple{{re: enclose(f.Real, x, zero)}}
	}
	switch f.Name {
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

// bitsIntrinsic computes a function of package math/bits.
func bitsIntrinsic(f *intrinsic.Func, args tuple) (results tuple) {
	var words []uint64
	for _, arg := range args {
		words = append(words, uint64(arg.bits))
	}
	for _, word := range f.Evaluate(words...) {
		results = append(results, value{bits: int64(word)})
	}
	return results
}

// halfIntrinsic converts to or from a 16-bit float. That rounding is what the user asked for, so it is not idealised away.
func halfIntrinsic(f *intrinsic.Func, arg value) value {
	if arg.re != nil {
		return value{bits: int64(f.Evaluate(math.Float64bits(arg.re.float(32)))[0])}
	}
	x := math.Float64frombits(f.Evaluate(uint64(arg.bits))[0])
	if math.IsNaN(x) || x == 0 && math.Signbit(x) {
		giveUp() // a ball does not keep what tells these from other bits of the same value
	}
	return value{re: exactly(x)}
}
