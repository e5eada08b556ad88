package operators

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

type (
	floats  = arr.Vec[float32]
	doubles = arr.Vec[float64]
)

// Refused: op(op(1, 2), 3) is 5.9999600001, but op(1, op(2, 3)) is 5.99997
// Refused: use arr.Recurrence(
//
//gpugen:kernel
func decay(xs doubles) doubles {
	return arr.ScanL1(xs, func(a, x float64) float64 { return 0.99999*a + x })
}

// Refused: arr.Recurrence(
//
//gpugen:kernel
func decay32(xs floats) floats {
	return arr.ScanL1(xs, func(a, x float32) float32 { return 0.99999*a + x })
}

// Refused: arr.Recurrence(
//
//gpugen:kernel
func slowestDecay32(xs floats) floats {
	return arr.ScanL1(xs, func(a, x float32) float32 { return 0.99999994*a + x })
}

// Refused: not associative
//
//gpugen:kernel
func slowDecay(xs doubles) doubles {
	return arr.ScanL1(xs, func(a, x float64) float64 { return (1-1e-13)*a + x })
}

// Refused: where alpha is 0.5
// Refused: arr.Recurrence(
//
//gpugen:kernel
func movingAverage(xs floats, alpha float32) floats {
	keep := 1 - alpha
	return arr.ScanL1(xs, func(a, x float32) float32 { return keep*a + alpha*x })
}

// Refused: where tau is
//
//gpugen:kernel
func decayByTime(xs floats, tau float32) floats {
	keep := f32.Exp(-1 / tau)
	return arr.ScanL1(xs, func(a, x float32) float32 { return keep*a + x })
}

// Refused: divide a sum
//
//gpugen:kernel
func meanOfPairs(xs floats) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 { return (a + b) / 2 })
}

// Refused: arr.Map(xs, amount)
//
//gpugen:kernel
func sumOfAbs(xs floats) float32 {
	return arr.Fold(xs, 0, func(a, x float32) float32 { return a + f32.Abs(x) })
}

// Refused: arr.Map(xs, amount)
//
//gpugen:kernel
func sumOfExp(xs floats) float32 {
	return arr.Fold(xs, 0, func(a, x float32) float32 { return a + f32.Exp(x) })
}

// Refused: not associative
//
//gpugen:kernel
func cusum(xs floats) floats {
	return arr.ScanL1(xs, func(a, x float32) float32 { return max(a+x, 0) })
}

// Refused: not associative
//
//gpugen:kernel
func clampedFarAway(xs floats) float32 {
	return arr.Fold1(xs, func(a, x float32) float32 { return min(a+x, 1e7) })
}

// Refused: not associative
//
//gpugen:kernel
func flushesTiny(xs doubles) float64 {
	return arr.Fold1(xs, func(a, b float64) float64 {
		if math.Abs(a+b) < 1e-9 {
			return 0
		}
		return a + b
	})
}

// Refused: not associative
//
//gpugen:kernel
func maxWithinTolerance(xs doubles) float64 {
	return arr.Fold1(xs, func(a, b float64) float64 {
		if b > a+0.001 {
			return b
		}
		return a
	})
}

//gpugen:kernel
func greatestMagnitude(xs floats) float32 {
	return arr.Fold(xs, 0, func(a, b float32) float32 { return max(f32.Abs(a), f32.Abs(b)) })
}

// A run that starts with its most negative element loses it.
//
// Refused: not associative
//
//gpugen:kernel
func greatestMagnitudeOfRight(xs floats) float32 {
	return arr.Fold(xs, 0, func(a, x float32) float32 { return max(a, f32.Abs(x)) })
}

//gpugen:kernel
func maxSkippingNaN(xs doubles) float64 {
	return arr.Fold(xs, math.NaN(), func(a, b float64) float64 {
		if math.IsNaN(a) || b > a {
			return b
		}
		return a
	})
}

//gpugen:kernel
func anyOf(ps doubles) float64 {
	return arr.Fold(ps, 0, func(p, q float64) float64 { return p + q - p*q })
}

//gpugen:kernel
func compounded(rates floats) float32 {
	return arr.Fold(rates, 0, func(a, b float32) float32 { return (1+a/100)*(1+b/100)*100 - 100 })
}

//gpugen:kernel
func byRoundedConstants(xs floats) float32 {
	return arr.Fold(xs, 0, func(a, b float32) float32 { return (a*0.1 + b*0.1) * 10 })
}

//gpugen:kernel
func resistors(xs floats) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 { return a * b / (a + b) })
}

//gpugen:kernel
func conductances(xs floats) float32 {
	return arr.Fold(xs, f32.Inf(1), func(a, b float32) float32 { return 1 / (1/a + 1/b) })
}

//gpugen:kernel
func velocities(xs doubles) float64 {
	return arr.Fold(xs, 0, func(u, v float64) float64 { return (u + v) / (1 + u*v) })
}

//gpugen:kernel
func norm(xs doubles) float64 { return arr.Fold(xs, 0, math.Hypot) }

//gpugen:kernel
func normByRoot(xs floats) float32 {
	return arr.Fold(xs, 0, func(a, b float32) float32 { return f32.Sqrt(a*a + b*b) })
}

//gpugen:kernel
func pNorm(xs floats, p float32) float32 {
	return arr.Fold(arr.Map(xs, f32.Abs), 0, func(a, b float32) float32 { return f32.Pow(f32.Pow(a, p)+f32.Pow(b, p), 1/p) })
}

//gpugen:kernel
func cubeNorm(xs floats) float32 {
	return arr.Fold(arr.Map(xs, f32.Abs), 0, func(a, b float32) float32 { return f32.Pow(a*a*a+b*b*b, 1.0/3) })
}

// Refused: not associative
//
//gpugen:kernel
func rootOfSum(xs floats) float32 {
	return arr.Fold(xs, 0, func(a, b float32) float32 { return f32.Sqrt(a + b*b) })
}

// Refused: not associative
//
//gpugen:kernel
func geometricMean(xs floats) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 { return f32.Sqrt(a * b) })
}

// Refused: not associative
//
//gpugen:kernel
func leakyNorm(xs doubles) float64 {
	return arr.Fold1(xs, func(a, b float64) float64 { return math.Hypot(0.999999*a, b) })
}

//gpugen:kernel
func angles(xs doubles) float64 {
	return arr.Fold(xs, 0, func(a, b float64) float64 { return math.Atan2(math.Sincos(a + b)) })
}

//gpugen:kernel
func phases(xs doubles) float64 {
	return arr.Fold(xs, 0, func(a, b float64) float64 { return a + b - math.Floor(a+b) })
}

func logAddExp(a, b float32) float32 { return max(a, b) + f32.Log1p(f32.Exp(-f32.Abs(a-b))) }

//gpugen:kernel
func logSumExp(xs floats) float32 { return arr.Fold(xs, f32.Inf(-1), logAddExp) }

//gpugen:kernel
func naiveLogSumExp(xs doubles) float64 {
	return arr.Fold1(xs, func(a, b float64) float64 { return math.Log(math.Exp(a) + math.Exp(b)) })
}

//gpugen:kernel
func logSumExpByExp2(xs floats) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 { return f32.Log2(f32.Exp2(a*math.Log2E)+f32.Exp2(b*math.Log2E)) * math.Ln2 })
}

// What the shortcut drops is below the rounding of a float32.
//
//gpugen:kernel
func logSumExpWithShortcut(xs floats) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 {
		if f32.Abs(a-b) > 20 {
			return max(a, b)
		}
		return logAddExp(a, b)
	})
}

// Refused: not associative
//
//gpugen:kernel
func logSumExpWithEarlyShortcut(xs floats) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 {
		if f32.Abs(a-b) > 6 {
			return max(a, b)
		}
		return logAddExp(a, b)
	})
}

// Refused: not associative
//
//gpugen:kernel
func logSumExpWithWrongSign(xs floats) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 { return max(a, b) + f32.Log1p(f32.Exp(a-b)) })
}

type softmax struct{ top, sum float32 }

func mergeSoftmax(a, b softmax) softmax {
	top := max(a.top, b.top)
	return softmax{top, a.sum*f32.Exp(a.top-top) + b.sum*f32.Exp(b.top-top)}
}

func softmaxOf(x float32) softmax { return softmax{x, 1} }

//gpugen:kernel
func onlineSoftmax(xs floats) softmax {
	return arr.Fold(arr.Map(xs, softmaxOf), softmax{f32.Inf(-1), 0}, mergeSoftmax)
}

//gpugen:kernel
func accumulatedSoftmax(xs floats) softmax {
	return arr.Accumulate(xs, softmax{-math.MaxFloat32, 0}, func(a softmax, x float32) softmax {
		if x > a.top {
			return softmax{x, a.sum*f32.Exp(a.top-x) + 1}
		}
		return softmax{a.top, a.sum + f32.Exp(x-a.top)}
	}, mergeSoftmax)
}

// Refused: not associative
//
//gpugen:kernel
func softmaxRescalingOneSide(xs floats) softmax {
	return arr.Fold1(arr.Map(xs, softmaxOf), func(a, b softmax) softmax {
		top := max(a.top, b.top)
		return softmax{top, a.sum*f32.Exp(a.top-top) + b.sum}
	})
}

func masked(xs floats, keep arr.Vec[bool]) arr.Vec[softmax] {
	return arr.ZipWith(xs, keep, func(x float32, keep bool) softmax {
		if keep {
			return softmaxOf(x)
		}
		return softmax{f32.Inf(-1), 0}
	})
}

// Two masked neighbours give NaN, which a loop that has seen an unmasked element never does.
//
// Refused: NaN
//
//gpugen:kernel
func maskedSoftmax(xs floats, keep arr.Vec[bool]) softmax {
	return arr.Fold1(masked(xs, keep), mergeSoftmax)
}

//gpugen:kernel
func guardedMaskedSoftmax(xs floats, keep arr.Vec[bool]) softmax {
	return arr.Fold1(masked(xs, keep), func(a, b softmax) softmax {
		if b.sum == 0 {
			return a
		}
		return mergeSoftmax(a, b)
	})
}

type moments struct{ n, mean, m2 float64 }

func chan2(a, b moments) moments {
	n, delta := a.n+b.n, b.mean-a.mean
	return moments{n, a.mean + delta*b.n/n, a.m2 + b.m2 + delta*delta*a.n*b.n/n}
}

func welford(a moments, x float64) moments {
	mean := a.mean + (x-a.mean)/(a.n+1)
	return moments{a.n + 1, mean, a.m2 + (x-a.mean)*(x-mean)}
}

func momentsOf(x float64) moments { return moments{1, x, 0} }

//gpugen:kernel
func variance(xs doubles) moments { return arr.Fold(arr.Map(xs, momentsOf), moments{}, chan2) }

//gpugen:kernel
func varianceOfParts(parts arr.Vec[moments]) moments { return arr.Fold1(parts, chan2) }

//gpugen:kernel
func accumulatedVariance(xs doubles) moments { return arr.Accumulate(xs, moments{}, welford, chan2) }

//gpugen:kernel
func meanWithEpsilon(xs floats) [2]float32 {
	return arr.Fold1(arr.Map(xs, func(x float32) [2]float32 { return [2]float32{x, 1} }), func(a, b [2]float32) [2]float32 {
		return [2]float32{(a[0]*a[1] + b[0]*b[1]) / (a[1] + b[1] + 1e-12), a[1] + b[1]}
	})
}

// Refused: not associative
//
//gpugen:kernel
func welfordAsMerge(xs doubles) moments {
	return arr.Fold1(arr.Map(xs, momentsOf), func(a, b moments) moments { return welford(a, b.mean) })
}

// Refused: disagrees with its merge
//
//gpugen:kernel
func varianceWithoutCrossTerm(xs doubles) moments {
	return arr.Accumulate(xs, moments{}, welford, func(a, b moments) moments {
		return moments{a.n + b.n, chan2(a, b).mean, a.m2 + b.m2}
	})
}

// Two runs with no positive element merge to 0/0.
//
// Refused: NaN
//
//gpugen:kernel
func varianceOfPositives(xs doubles) moments {
	return arr.Accumulate(xs, moments{}, func(a moments, x float64) moments {
		if x > 0 {
			return welford(a, x)
		}
		return a
	}, chan2)
}

type compensated struct{ sum, lost float32 }

func twoSum(a, b compensated) compensated {
	sum := a.sum + b.sum
	part := sum - a.sum
	return compensated{sum, a.lost + b.lost + ((a.sum - (sum - part)) + (b.sum - part))}
}

//gpugen:kernel
func compensatedSum(xs floats) compensated {
	return arr.Accumulate(xs, compensated{}, func(a compensated, x float32) compensated { return twoSum(a, compensated{x, 0}) }, twoSum)
}

//gpugen:kernel
func complexProduct(zs arr.Vec[[2]float32]) [2]float32 {
	return arr.Fold1(zs, func(a, b [2]float32) [2]float32 { return [2]float32{a[0]*b[0] - a[1]*b[1], a[0]*b[1] + a[1]*b[0]} })
}

//gpugen:kernel
func complexAffine(fs arr.Vec[[2]complex64]) arr.Vec[[2]complex64] {
	return arr.ScanL1(fs, func(f, g [2]complex64) [2]complex64 { return [2]complex64{f[0] * g[0], f[1]*g[0] + g[1]} })
}

// Refused: not associative
//
//gpugen:kernel
func conjugateProduct(zs arr.Vec[complex128]) complex128 {
	return arr.Fold1(zs, func(a, b complex128) complex128 { return a * complex(real(b), -imag(b)) })
}

//gpugen:kernel
func renormalisedRotations(angles floats) complex64 {
	turns := arr.Map(angles, func(x float32) complex64 { return complex(f32.Cos(x), f32.Sin(x)) })
	return arr.Fold(turns, 1, func(a, b complex64) complex64 {
		z := a * b
		return z * complex(f32.Rsqrt(real(z)*real(z)+imag(z)*imag(z)), 0)
	})
}

// Refused: not associative
//
//gpugen:kernel
func crossProduct(vs arr.Vec[[3]float32]) [3]float32 {
	return arr.Fold1(vs, func(a, b [3]float32) [3]float32 {
		return [3]float32{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
	})
}

//gpugen:kernel
func matrixProduct(ms arr.Vec[[3][3]float32]) [3][3]float32 {
	return arr.Fold1(ms, func(a, b [3][3]float32) (c [3][3]float32) {
		for i := range 27 {
			c[i/9][i/3%3] += a[i/9][i%3] * b[i%3][i/3%3]
		}
		return c
	})
}

//gpugen:kernel
func productWithExponent(xs doubles) arr.Pair[float64, int] {
	type scaled = arr.Pair[float64, int]
	split := func(x float64, more int) scaled {
		fraction, exponent := math.Frexp(x)
		if x == 0 {
			return scaled{}
		}
		return scaled{First: fraction, Second: exponent + more}
	}
	return arr.Fold1(arr.Map(xs, func(x float64) scaled { return split(x, 0) }), func(a, b scaled) scaled { return split(a.First*b.First, a.Second+b.Second) })
}
