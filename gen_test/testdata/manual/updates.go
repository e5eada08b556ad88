package manual

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func remember(cache, rows arr.Mat[float32], pos int) arr.Mat[float32] {
	return arr.Update(cache, arr.Ix2{pos, 0}, rows)
}
