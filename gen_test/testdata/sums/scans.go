package sums

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
)

// worstError returns the greatest relative error among sums of 1, 2 and so on terms x.
func worstError(sums arr.Vec[float32], x float32) float64 {
	return arr.Fold(arr.MapIndexed(sums, func(i int, sum float32) float64 {
		return math.Abs(float64(sum)/(float64(i+1)*float64(x)) - 1)
	}), 0, arr.Max)
}

// scanErrors has the worst error of each kind of scan.
type scanErrors struct{ Inclusive, Seeded, FromRight, Ordered float64 }

func scanEachWay(n int, x float32) scanErrors {
	xs := arr.Replicate(n, x)
	return scanErrors{
		Inclusive: worstError(arr.ScanL1(xs, arr.Add), x),
		Seeded:    worstError(arr.ScanL(xs, x, arr.Add), x),
		FromRight: worstError(arr.Reverse(arr.ScanR1(xs, arr.Add)), x),
		Ordered:   worstError(arr.Map(arr.ScanL1(stretches(n, x), stretch.join), stretch.inOrder), x),
	}
}

//gpugen:kernel
func scanWhole(n int, x float32) scanErrors { return scanEachWay(n, x) }

//gpugen:kernel
func scanRagged(lengths arr.Vec[int], x float32) arr.Vec[scanErrors] {
	return arr.Map(lengths, func(n int) scanErrors { return scanEachWay(n, x) })
}

//gpugen:kernel
func scanNested(xs arr.Vec[float32], n int) arr.Vec[float64] {
	return arr.Map(xs, func(x float32) float64 { return worstError(arr.ScanL1(arr.Replicate(n, x), arr.Add), x) })
}

//gpugen:kernel
func scanRows(xs arr.Vec[float32], n int) arr.Vec[float64] {
	return arr.ZipWith(arr.Rows(arr.ScanL1(rowsOf(xs, n), arr.Add)), xs, worstError)
}

// scanSegments returns the worst error of the last segment.
//
//gpugen:kernel
func scanSegments(offsets arr.Vec[int], n int, x float32) float64 {
	sums := arr.Map(arr.ScanSeg(stretches(n, x), offsets, stretch.join), stretch.inOrder)
	return worstError(arr.Drop(sums, offsets.At(offsets.Len()-2)), x)
}

// scanWide has elements so wide that a GPU's tiles are short, and many.
//
//gpugen:kernel
func scanWide(n int, x float32) float64 {
	type wide [16]float32
	sums := arr.ScanL1(arr.Replicate(n, wide{15: x}), func(a, b wide) wide {
		for i := range a {
			a[i] += b[i]
		}
		return a
	})
	return worstError(arr.Map(sums, func(w wide) float32 { return w[15] }), x)
}
