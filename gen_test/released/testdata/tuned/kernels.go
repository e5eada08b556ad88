// Package old has a kernel for each kind of tunable size that the first release had.
package old

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

type vec = arr.Vec[float32]

//gpugen:kernel
func double(xs vec) vec { return arr.Map(xs, func(x float32) float32 { return 2 * x }) }

//gpugen:kernel
func centre(xs vec) vec {
	mean := arr.Fold(xs, 0, arr.Add) / float32(xs.Len())
	far := arr.Fold(arr.Map(xs, func(x float32) float32 { return x - mean }), 0, arr.Max)
	return arr.Map(xs, func(x float32) float32 { return (x - mean) / far })
}

//gpugen:kernel
func rowSums(m arr.Mat[float32]) vec { return arr.FoldInner(m, 0, arr.Add) }

//gpugen:kernel
func columnSums(m arr.Mat[float32]) vec { return arr.FoldInner(arr.Transpose(m), 0, arr.Add) }

//gpugen:kernel
func segmentSums(xs vec, offsets arr.Vec[int]) vec { return arr.FoldSeg(xs, offsets, 0, arr.Add) }

//gpugen:kernel
func prefixSums(m arr.Mat[float32]) arr.Mat[float32] { return arr.ScanL1(m, arr.Add) }

//gpugen:kernel
func segmentScans(xs vec, offsets arr.Vec[int]) vec { return arr.ScanSeg(xs, offsets, arr.Add) }

//gpugen:kernel
func positives(xs vec) vec { return arr.Filter(xs, func(x float32) bool { return x > 0 }) }

//gpugen:kernel
func counts(bins int, xs arr.Vec[int32]) arr.Vec[int] { return arr.Histogram(bins, xs) }

//gpugen:kernel
func scatter(defaults vec, at arr.Vec[int], xs arr.Vec[float32]) vec {
	return arr.Scatter(defaults, at, xs)
}

//gpugen:kernel
func scatterPairs(defaults arr.Vec[[2]float64], at arr.Vec[int], xs arr.Vec[[2]float64]) arr.Vec[[2]float64] {
	return arr.Scatter(defaults, at, xs)
}

//gpugen:kernel
func sorted(xs vec) vec { return arr.Sort(xs) }

//gpugen:kernel
func runs(lengths arr.Vec[int]) arr.Vec[int] {
	return arr.Expand(lengths, func(n int) int { return n }, func(n, i int) int { return n + i })
}

//gpugen:kernel
func transposed(m arr.Mat[float32]) arr.Mat[float32] { return arr.Transpose(m) }

//gpugen:kernel
func slopes(m arr.Mat[float32]) arr.Mat[float32] {
	return arr.Stencil(m, arr.Clamp, func(w arr.Window[arr.Ix2, float32]) float32 { return w.At(arr.Ix2{0, 1}) - w.At(arr.Ix2{1, 0}) })
}

//gpugen:kernel
func softmax(m arr.Mat[float32]) arr.Mat[float32] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row vec) vec {
		top := arr.Fold1(row, arr.Max)
		weights := arr.Map(row, func(x float32) float32 { return f32.Exp(x - top) })
		total := arr.Fold(weights, 0, arr.Add)
		return arr.Map(weights, func(w float32) float32 { return w / total })
	}))
}

//gpugen:kernel
func gravity(xs vec) vec {
	return arr.Map(xs, func(x float32) float32 {
		return arr.Fold(arr.Map(xs, func(y float32) float32 { return 1 / (1 + (x-y)*(x-y)) }), 0, arr.Add)
	})
}

//gpugen:kernel
func mirror(xs vec) arr.Push[arr.Grid, float32] {
	return arr.SplitMap(xs, arr.Tunable("piece", 256, 128, 512), func(piece vec) arr.Push[arr.Block, float32] {
		return arr.ToPush[arr.Block](arr.Reverse(arr.Force(arr.ToPush[arr.Block](piece))))
	})
}

//gpugen:kernel
func scaled(xs vec) vec {
	passes := arr.Tunable("passes", 3)
	return arr.Map(xs, func(x float32) float32 { return x * float32(passes) / float32(passes) })
}

//gpugen:kernel
func attention(queries, keys arr.Mat[float32]) vec {
	return arr.Map(arr.Rows(queries), func(q vec) float32 {
		scores := arr.Map(arr.Rows(keys), func(k vec) float32 { return arr.Fold(arr.ZipWith(q, k, arr.Mul), 0, arr.Add) })
		return arr.Fold(arr.ScanL1(scores, arr.Add), 0, arr.Max)
	})
}
