package readable

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func rowEnergy(signal arr.Mat[float32], gain float32) arr.Vec[float32] {
	return arr.Map(arr.Rows(signal), func(row arr.Vec[float32]) float32 {
		var energy float32
		for column := range row.Len() {
			scaled := gain * row.At(column)
			energy += scaled * scaled
		}
		return energy
	})
}
