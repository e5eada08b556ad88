package sums

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

// softmax is the one in docs/hierarchy.md.
//
//gpugen:kernel
func softmax(m arr.Mat[float32]) arr.Mat[float32] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[float32]) arr.Vec[float32] {
		top := arr.Fold(row, f32.Inf(-1), arr.Max)
		weights := arr.Map(row, func(x float32) float32 { return f32.Exp(x - top) })
		total := arr.Fold(weights, 0, arr.Add)
		return arr.Map(weights, func(w float32) float32 { return w / total })
	}))
}
