package layouts

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
	"github.com/gpugen/gpugen/suites/algebra"
)

type floats = arr.Mat[float32]

// spreads folds each row twice, with a seed and without.
//
//gpugen:kernel
func spreads(m mat, seed int32) vec {
	return arr.Map(arr.Rows(m), func(row vec) int32 { return 3*arr.Fold(row, seed, arr.Add) - arr.Fold1(row, arr.Min) })
}

//gpugen:kernel
func composedTwice(m arr.Mat[algebra.Narrow]) arr.Vec[algebra.Narrow] {
	return arr.Map(arr.Rows(m), func(row arr.Vec[algebra.Narrow]) algebra.Narrow {
		flipped := arr.Map(row, func(x algebra.Narrow) algebra.Narrow { return x ^ 0x10 })
		return arr.Fold(row, 0x0305, algebra.Narrow.Then).Then(arr.Fold(flipped, 0x0701, algebra.Narrow.Then))
	})
}

//gpugen:kernel
func standardisedChannels(x arr.Cube[float32]) arr.Cube[float32] {
	s := x.Shape()
	return arr.MapIndexed(x, func(i arr.Ix3, v float32) float32 {
		channel := arr.Slice(x, arr.Ix3{0, i[1], 0}, arr.Ix3{s[0], i[1] + 1, s[2]})
		mean := arr.Sum(channel) / float32(channel.Len())
		return (v - mean) / f32.Sqrt(arr.Fold(arr.Map(channel, func(v float32) float32 { return f32.Abs(v - mean) }), 0, arr.Max)+1)
	})
}

// unevenShares has readers that each want the totals in their own way.
//
//gpugen:kernel
func unevenShares(m floats, a, b float32) (floats, arr.Vec[float32]) {
	sums := arr.Compute(arr.FoldInner(m, 0, arr.Add))
	return arr.MapIndexed(m, func(i arr.Ix2, v float32) float32 { return v - sums.At(i[0])/a }), arr.Map(arr.Reverse(sums), func(sum float32) float32 { return sum / b })
}

//gpugen:kernel
func scaledGroups(x arr.Cube[int32], scales vec, groups int) arr.Cube[int32] {
	s := x.Shape()
	rows := arr.Rows(arr.Reshape(x, arr.Ix2{s[0] * groups, s[1] / groups * s[2]}))
	lowered := arr.FromRows(arr.Map(rows, func(row vec) vec {
		top := arr.Fold(row, 0, arr.Max)
		return arr.Map(row, func(v int32) int32 { return v - top })
	}))
	return arr.MapIndexed(arr.Reshape(lowered, s), func(i arr.Ix3, v int32) int32 { return v * scales.At(i[1]) })
}

//gpugen:kernel
func sumsSkippingNaN(m arr.Mat[float64], offsets arr.Vec[float64], start float64) arr.Vec[float64] {
	return arr.ZipWith(arr.Cols(m), offsets, func(column arr.Vec[float64], offset float64) float64 {
		total := start
		for i := range column.Len() {
			if x := column.At(i); !math.IsNaN(x) {
				total += (x - offset) / float64(i+3)
			}
		}
		return total
	})
}
