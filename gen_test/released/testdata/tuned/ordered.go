package old

import "github.com/gpugen/gpugen/rt/arr"

// lastOfColumns has an operator that does not commute, so it keeps the sizes that columnSums had.
//
//gpugen:kernel
func lastOfColumns(m arr.Mat[float32]) vec {
	return arr.FoldInner(arr.Transpose(m), 0, func(_, later float32) float32 { return later })
}
