package lazy

import "github.com/gpugen/gpugen/rt/arr"

// groupSums stores the sum of a row for each group of three, since every weight reads the first few of them.
//
//gpugen:kernel
func groupSums(m arr.Mat[int32], weights arr.Vec[int32], n, reads int) arr.Vec[int32] {
	sums := arr.Generate(n, func(i int) int32 { return arr.Sum(arr.Row(m, i/3)) })
	return arr.Map(weights, func(w int32) int32 {
		return arr.Fold(arr.Take(sums, reads), w, arr.Max)
	})
}

//gpugen:kernel
func repeated(each, cycle arr.Vec[int32], n int) arr.Vec[int32] {
	return arr.Generate(n, func(i int) int32 { return each.At(i/3) + cycle.At(i%5) })
}
