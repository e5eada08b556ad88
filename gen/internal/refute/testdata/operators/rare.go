package operators

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

// The kernels here have elements that random inputs would almost never give.

func countHits(n, hit int) int {
	if hit > 0 {
		return n + 1
	}
	return n
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

type sale struct{ Year, Store, Item int32 }

// Refused: not associative
//
//gpugen:kernel
func countByThreeFields(xs arr.Vec[sale]) int {
	return arr.Fold(arr.Map(xs, func(s sale) int { return oneIf(s == sale{2024, 17, 305}) }), 0, countHits)
}

// Refused: not associative
//
//gpugen:kernel
func countByParameters(xs arr.Vec[sale], year, store, item int32) int {
	hits := arr.Compute(arr.Map(xs, func(s sale) int { return oneIf(s.Year == year && s.Store == store && s.Item == item) }))
	return arr.Fold(hits, 0, countHits)
}

// Refused: not associative
//
//gpugen:kernel
func countInRanges(xs arr.Vec[sale]) int {
	return arr.Fold(arr.Map(xs, func(s sale) int { return oneIf(s.Year > 2020 && s.Year < 2025 && s.Item%1000 == 305) }), 0, countHits)
}

// Refused: not associative
//
//gpugen:kernel
func countWord(text arr.Vec[byte]) int {
	return arr.Fold(arr.Generate(max(text.Len()-2, 0), func(i int) int {
		return oneIf(text.At(i) == 't' && text.At(i+1) == 'h' && text.At(i+2) == 'e')
	}), 0, countHits)
}

// Refused: not associative
//
//gpugen:kernel
func squaresAtRareIndices(xs ints) int {
	return arr.Fold(arr.Generate(xs.Len(), func(i int) int { return 2 * oneIf(i%5000 == 4999) }), 0, func(a, x int) int { return a + x*x })
}

// Refused: not associative
//
//gpugen:kernel
func countNaNs(xs arr.Vec[float32]) int {
	return arr.Fold(arr.Map(xs, func(x float32) int { return oneIf(math.IsNaN(float64(x))) }), 0, countHits)
}

// Refused: NaN
//
//gpugen:kernel
func sumSkippingNaNOnTheRight(xs doubles) float64 {
	return arr.Fold(xs, 0, func(a, x float64) float64 {
		if math.IsNaN(x) {
			return a
		}
		return a + x
	})
}

// Refused: Inf
//
//gpugen:kernel
func sumSkippingInfinities(xs doubles) float64 {
	return arr.Fold(xs, 0, func(a, x float64) float64 {
		if math.IsInf(x, 0) {
			return a
		}
		return a + x
	})
}

func countNaN(n int, x float32) int { return n + oneIf(x != x) }

// Refused: not-associative
//
//gpugen:kernel
func countNaNsWithWrongMerge(xs arr.Vec[float32]) int {
	return arr.Accumulate(xs, 0, countNaN, arr.Max)
}

//gpugen:kernel
func countNaNsRightly(xs arr.Vec[float32]) int { return arr.Accumulate(xs, 0, countNaN, arr.Add) }

//gpugen:kernel
func greatestNumber(xs arr.Vec[float32]) float32 {
	return arr.Fold(arr.Filter(xs, func(x float32) bool { return !f32.IsNaN(x) }), 0, func(a, x float32) float32 {
		if x > a {
			return x
		}
		return a
	})
}

//gpugen:kernel
func fillForward(xs doubles) doubles {
	return arr.ScanL1(xs, func(a, x float64) float64 {
		if math.IsNaN(x) {
			return a
		}
		return x
	})
}
