package one

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func double(xs arr.Vec[int32]) arr.Vec[int32] {
	return arr.Map(xs, func(x int32) int32 { return 2 * x })
}
