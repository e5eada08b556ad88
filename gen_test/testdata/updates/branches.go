package updates

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func updateOrOther(xs, ys ints, update bool) ints {
	if update {
		return set(xs, 0, -1)
	}
	return arr.Compute(arr.Reverse(ys))
}
