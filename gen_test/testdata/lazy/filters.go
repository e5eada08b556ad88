package lazy

import "github.com/gpugen/gpugen/rt/arr"

func isLarge(x int32) bool { return x > 10 }

//gpugen:kernel
func sumAndCount(xs vec) (int32, int) {
	large := arr.Filter(xs, isLarge)
	return arr.Fold(large, 7, arr.Add), large.Len()
}

//gpugen:kernel
func leastLarge(xs vec) int32 { return arr.Fold1(arr.Filter(xs, isLarge), arr.Min) }

// lastEven has an operator that neither commutes nor has a neutral element.
//
//gpugen:kernel
func lastEven(xs vec) int32 {
	evens := arr.Filter(arr.Filter(xs, isLarge), func(x int32) bool { return x%2 == 0 })
	return arr.Fold(evens, -1, func(_, x int32) int32 { return x })
}

//gpugen:kernel
func countLarge(xs vec) arr.Vec[int] { return arr.Histogram(50, arr.Filter(xs, isLarge)) }

// sumRepeated uses the count of a fused filter as a length, and in a branch.
//
//gpugen:kernel
func sumRepeated(xs vec) vec {
	large := arr.Filter(xs, isLarge)
	if large.Len()%2 == 0 {
		return arr.Replicate(large.Len()/2, int32(1))
	}
	return arr.Replicate(large.Len(), arr.Fold(large, 0, arr.Add))
}
