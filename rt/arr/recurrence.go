package arr

import (
	"math"

	"github.com/gpugen/gpugen/rt/f32"
)

// Recurrence returns x, where x[i] = a[i]*x[i-1] + b[i] and x[-1] = seed. The lengths of a and b must be equal.
// It is the parallel form of moving averages, discounted sums, Horner's rule and polynomial hashes.
// For a constant factor, pass [Replicate] as a; to run from the right, [Reverse] a, b and the result.
//
// Integers wrap as they do in a loop. For floats and complex numbers it is one scan, so results
// differ from a loop's by rounding, and a product of many factors may overflow or underflow without harm.
// As in a loop, each rounding error is multiplied by the factors after it.
func Recurrence[T number](a, b Vec[T], seed T) Vec[T] {
	steps := MapIndexed(Zip(a, b), func(i int, step Pair[T, T]) Pair[T, T] {
		// With the seed in the first term, the term of each prefix is its result.
		if i == 0 {
			step.Second += step.First * seed
		}
		return step
	})
	if isKind[float32, T]() || isKind[complex64, T]() {
		return scaling[T, float32]{0x1p32, 0x1p60}.solve(steps)
	}
	if isKind[float64, T]() || isKind[complex128, T]() {
		return scaling[T, float64]{0x1p256, 0x1p500}.solve(steps)
	}
	return Map(ScanL1(steps, composeSteps), func(all Pair[T, T]) T { return all.Second })
}

// composeSteps returns the factor and the term of f and then g.
func composeSteps[T number](f, g Pair[T, T]) Pair[T, T] {
	return Pair[T, T]{f.First * g.First, g.First*f.Second + g.Second}
}

// A scaling holds a product of factors of type T, whose parts have type F, as a mantissa times a power of unit.
// A mantissa's size is from 1/limit to limit. So two of them multiply without overflow, and one
// step of unit brings their product back.
type scaling[T number, F float32 | float64] struct{ limit, unit F }

// An affine is the function from x to mantissa * unit^exponent * x + term.
type affine[T number] struct {
	mantissa, term T
	exponent       int32
}

func (s scaling[T, F]) solve(steps Vec[Pair[T, T]]) Vec[T] {
	functions := Map(steps, func(step Pair[T, T]) affine[T] {
		// The greatest float and the least are two steps of unit away.
		return s.normalise(s.normalise(affine[T]{step.First, step.Second, 0}))
	})
	return Map(ScanL1(functions, s.compose), func(all affine[T]) T { return all.term })
}

// compose returns f and then g.
func (s scaling[T, F]) compose(f, g affine[T]) affine[T] {
	// A product this far out of range cannot matter again, and its exponent must not wrap.
	const farthest = math.MaxInt32 / 4
	exponent := min(max(f.exponent+g.exponent, -farthest), farthest)
	return s.normalise(affine[T]{f.mantissa * g.mantissa, s.multiply(g, f.term) + g.term, exponent})
}

func (s scaling[T, F]) normalise(f affine[T]) affine[T] {
	size, by := s.size(f.mantissa), F(1)
	if size > s.limit {
		by, f.exponent = 1/s.unit, f.exponent+1
	}
	if size < 1/s.limit {
		by, f.exponent = s.unit, f.exponent-1
	}
	f.mantissa = s.scale(f.mantissa, by)
	return f
}

// multiply returns x times the factor of f. Every multiplication takes x the same way, up or
// down, so none leaves the range of floats unless the result does. Six units cross that whole range.
func (s scaling[T, F]) multiply(f affine[T], x T) T {
	if f.exponent == 0 {
		return f.mantissa * x
	}
	unit, units := s.unit, f.exponent
	if units < 0 {
		unit, units = 1/s.unit, -units
	}
	x *= s.scale(f.mantissa, unit)
	rest := min(units-1, 5)
	if rest&1 != 0 {
		x = s.scale(x, unit)
	}
	if rest >= 2 {
		x = s.scale(x, unit*unit)
	}
	if rest >= 4 {
		x = s.scale(x, unit*unit)
	}
	return x
}

// size returns the absolute value of x, or the greater of those of its parts.
func (scaling[T, F]) size(x T) F {
	switch {
	case isKind[complex64, T]():
		z := rename[complex64](x)
		return F(max(f32.Abs(real(z)), f32.Abs(imag(z))))
	case isKind[complex128, T]():
		z := rename[complex128](x)
		return F(max(math.Abs(real(z)), math.Abs(imag(z))))
	case isKind[float32, T]():
		return F(f32.Abs(rename[float32](x)))
	}
	return F(math.Abs(rename[float64](x)))
}

func (scaling[T, F]) scale(x T, by F) T {
	switch {
	case isKind[complex64, T]():
		z := rename[complex64](x)
		return rename[T](complex(real(z)*float32(by), imag(z)*float32(by)))
	case isKind[complex128, T]():
		z := rename[complex128](x)
		return rename[T](complex(real(z)*float64(by), imag(z)*float64(by)))
	}
	return x * rename[T](by)
}
