package hierarchy

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
	"github.com/gpugen/gpugen/suites/algebra"
)

func softmax(row arr.Vec[float32]) arr.Vec[float32] {
	peak := arr.Fold(row, -math.MaxFloat32, arr.Max)
	weights := arr.Map(row, func(x float32) float32 { return f32.Exp(x - peak) })
	total := arr.Fold(weights, 0, arr.Add)
	return arr.Map(weights, func(w float32) float32 { return w / total })
}

//gpugen:kernel
func softmaxRows(m arr.Mat[float32]) arr.Mat[float32] {
	return arr.FromRows(arr.Map(arr.Rows(m), softmax))
}

// composeRows uses a row's total as the seed of its scan.
//
//gpugen:kernel
func composeRows(m arr.Mat[affine]) arr.Mat[affine] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[affine]) arr.Vec[affine] {
		return arr.ScanR(row, arr.Fold(row, algebra.Seed(), algebra.Then), algebra.Then)
	}))
}

//gpugen:kernel
func rowRanges(m arr.Mat[int32]) arr.Vec[int32] {
	return arr.Map(arr.Rows(m), func(row arr.Vec[int32]) int32 {
		return arr.Fold1(row, arr.Max) - arr.Fold1(row, arr.Min) // fault: empty row
	})
}

// prefixes folds another number of elements for each result.
//
//gpugen:kernel
func prefixes(xs arr.Vec[affine], lengths arr.Vec[int]) arr.Vec[affine] {
	return arr.Map(lengths, func(n int) affine { return arr.Fold(arr.Take(xs, n), algebra.Seed(), algebra.Then) })
}

//gpugen:kernel
func plainProduct(a, b arr.Mat[float32]) arr.Mat[float32] {
	rows, columns := arr.Rows(a), arr.Rows(arr.Transpose(b))
	return arr.Generate(arr.Ix2{rows.Len(), columns.Len()}, func(i arr.Ix2) float32 {
		return arr.Fold(arr.ZipWith(rows.At(i[0]), columns.At(i[1]), arr.Mul), 0, arr.Add)
	})
}

type candidate struct {
	distance float32
	centre   int
}

func nearest(centres arr.Mat[float32], point arr.Vec[float32]) int {
	candidates := arr.MapIndexed(arr.Rows(centres), func(c int, centre arr.Vec[float32]) candidate {
		squares := arr.ZipWith(point, centre, func(a, b float32) float32 { return (a - b) * (a - b) })
		return candidate{arr.Fold(squares, 0, arr.Add), c}
	})
	return arr.Fold1(candidates, func(a, b candidate) candidate {
		if b.distance < a.distance {
			return b
		}
		return a
	}).centre
}

// kMeansStep moves each centre to the mean of the points nearest to it, if there are any.
//
//gpugen:kernel
func kMeansStep(points, centres arr.Mat[float32]) (moved arr.Mat[float32], members arr.Vec[int]) {
	members = arr.Compute(arr.Map(arr.Rows(points), func(point arr.Vec[float32]) int { return nearest(centres, point) }))
	counts := arr.Histogram(centres.Shape()[0], members)
	target := func(i arr.Ix2) (arr.Ix2, bool) { return arr.Ix2{members.At(i[0]), i[1]}, true }
	sums := arr.Permute(arr.Replicate(centres.Shape(), float32(0)), points, target, arr.Add)
	return arr.MapIndexed(sums, func(i arr.Ix2, sum float32) float32 {
		if counts.At(i[0]) == 0 {
			return centres.At(i)
		}
		return sum / float32(counts.At(i[0]))
	}), members
}

// closeness folds the same elements for each of xs, and may fault before, during or after.
//
//gpugen:kernel
func closeness(xs, ys arr.Vec[int32]) (each arr.Vec[int32], most int32) {
	score := func(x int32) int32 {
		scale := 1000 / x                                                          // fault: zero x
		gaps := arr.Map(ys, func(y int32) int32 { return scale * 1000 / (x - y) }) // fault: equal
		return arr.Fold(gaps, 7, arr.Add) - x
	}
	return arr.Map(xs, score), arr.Fold(arr.Map(xs, func(x int32) int32 { return score(x + 2) }), math.MinInt32, arr.Max)
}

//gpugen:kernel
func potentials(xs arr.Vec[float32], softening float32) arr.Vec[float32] {
	return arr.Map(xs, func(x float32) float32 {
		return arr.Fold(arr.Map(xs, func(y float32) float32 { return f32.Rsqrt((x-y)*(x-y) + softening) }), 0, arr.Add)
	})
}
