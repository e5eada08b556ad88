package abi

import "github.com/gpugen/gpugen/internal/simd"

// Sum adds up count elements of xs, in vectors. Their grouping depends on count alone.
func Sum[T simd.Float](count int64, xs []T, from int64) T {
	if half := halfOfSum[T](count); half > 0 {
		return Sum(half, xs, from) + Sum(count-half, xs, from+half)
	}
	return simd.Sum(xs[from:][:count])
}

// Dot is [Sum] for the products of two arrays.
func Dot[T simd.Float](count int64, xs []T, xFrom int64, ys []T, yFrom int64) T {
	if half := halfOfSum[T](count); half > 0 {
		return Dot(half, xs, xFrom, ys, yFrom) + Dot(count-half, xs, xFrom+half, ys, yFrom+half)
	}
	return simd.Dot(xs[xFrom:][:count], ys[yFrom:][:count])
}

// halfOfSum returns where to split a sum whose lanes would take too long a run, or 0.
func halfOfSum[T simd.Float](count int64) int64 {
	run := int64(simd.Lanes[T]()) * runLength / 2
	if count <= run {
		return 0
	}
	return partsOf(count, run) / 2 * run
}

// AddScaled adds count elements of xs, each times factor, to the first totals.
func AddScaled[T simd.Float](count int64, totals, xs []T, from int64, factor T) {
	if totals, xs = totals[:count], xs[from:][:count]; len(xs) >= simd.Lanes[T]() {
		simd.AddScaled(totals, xs, factor)
		return
	}
	for i, x := range xs {
		totals[i] += T(factor * x) // a few columns would feel the call
	}
}

// Len is the builtin len, which a user's package may declare anew.
func Len[E any](data []E) int64 { return int64(len(data)) }
