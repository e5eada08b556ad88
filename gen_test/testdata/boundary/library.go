package boundary

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/stats"
)

//gpugen:kernel
var sum32 = stats.Total[float32]

var (
	//gpugen:kernel resident=s
	rate = stats.Sample[int32].Rate

	//gpugen:kernel name=Sorted
	sortInt32 func(vec) vec = arr.Sort
)

//gpugen:kernel
func mean(xs arr.Vec[float32]) float32 { return sum32(xs) / float32(xs.Len()) }
