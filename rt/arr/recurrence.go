package arr

import "math"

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
		return scaling[T, float32]{0x1p62, 0x1p60}.solve(steps)
	}
	if isKind[float64, T]() || isKind[complex128, T]() {
		return scaling[T, float64]{0x1p502, 0x1p500}.solve(steps)
	}
	return Map(ScanL1(steps, composeSteps), func(all Pair[T, T]) T { return all.Second })
}

// composeSteps returns the factor and the term of f and then g.
func composeSteps[T number](f, g Pair[T, T]) Pair[T, T] {
	return Pair[T, T]{f.First * g.First, g.First*f.Second + g.Second}
}

// A scaling holds a product of factors of type T, whose parts have type F, as a mantissa times a power of unit.
// A mantissa's square is from 1/limit to limit. So two mantissas multiply without overflow, and one
// step of unit brings their product back.
type scaling[T number, F float32 | float64] struct{ limit, unit F }

// An affine is the function from x to mantissa * unit^exponent * x + term.
type affine[T number] struct {
	mantissa, term T
	exponent       int32
}

func (s scaling[T, F]) solve(steps Vec[Pair[T, T]]) Vec[T] {
	functions := Map(steps, func(step Pair[T, T]) affine[T] {
		f := affine[T]{step.First, step.Second, 0}
		if s.isNormal(f) {
			return f
		}
		// The greatest float and the least are two steps of unit away.
		return s.normalise(s.normalise(f))
	})
	return Map(ScanL1(functions, s.compose), func(all affine[T]) T { return all.term })
}

// compose returns f and then g.
func (s scaling[T, F]) compose(f, g affine[T]) affine[T] {
	// A product this far out of range cannot matter again, and its exponent must not wrap.
	const farthest = math.MaxInt32 / 4
	exponent := min(max(f.exponent+g.exponent, -farthest), farthest)
	both := affine[T]{f.mantissa * g.mantissa, s.multiply(g, f.term) + g.term, exponent}
	if s.isNormal(both) {
		return both
	}
	return s.normalise(both)
}

func (s scaling[T, F]) isNormal(f affine[T]) bool {
	return 1/s.limit <= s.square(f.mantissa) && s.square(f.mantissa) <= s.limit
}

func (s scaling[T, F]) normalise(f affine[T]) affine[T] {
	by := F(1)
	if s.square(f.mantissa) > s.limit {
		by, f.exponent = 1/s.unit, f.exponent+1
	}
	if s.square(f.mantissa) < 1/s.limit {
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
	rest := min(units-1, 5)
	x = s.scale(x*s.scale(f.mantissa, unit), orOne(rest&1 != 0, unit))
	return s.scale(s.scale(x, orOne(rest >= 2, unit*unit)), orOne(rest >= 4, unit*unit))
}

func orOne[F float32 | float64](wanted bool, factor F) F {
	if wanted {
		return factor
	}
	return 1
}

// square returns the square of the absolute value of x.
func (scaling[T, F]) square(x T) F {
	switch {
	case isKind[complex64, T]():
		z := rename[complex64](x)
		return F(real(z)*real(z) + imag(z)*imag(z))
	case isKind[complex128, T]():
		z := rename[complex128](x)
		return F(real(z)*real(z) + imag(z)*imag(z))
	}
	return rename[F](x * x)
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
