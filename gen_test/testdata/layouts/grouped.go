package layouts

import "github.com/gpugen/gpugen/rt/arr"

// groupedColumns weighs each column by the row of its group of three.
//
//gpugen:kernel
func groupedColumns(m, weights arr.Mat[int32]) arr.Vec[int32] {
	return arr.MapIndexed(arr.Cols(m), func(j int, col arr.Vec[int32]) int32 { return arr.Dot(arr.Row(weights, j/3), col) })
}
