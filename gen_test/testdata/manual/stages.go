package manual

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func others(m arr.Mat[int32]) arr.Mat[int32] {
	sums := arr.Map(arr.Rows(arr.Transpose(m)), func(c arr.Vec[int32]) int32 { return arr.Fold(c, 0, arr.Add) })
	return arr.MapIndexed(m, func(i arr.Ix2, x int32) int32 { return sums.At(i[1]) - x })
}
