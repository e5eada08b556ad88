// Package halves converts 16-bit floats on a device.
package halves

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
)

// Both holds one number in both formats.
type Both struct {
	F half.F16
	B half.BF16
}

func widenBoth(h Both) [2]float32 { return [2]float32{h.F.Float32(), h.B.Float32()} }

func narrowBoth(x float32) Both { return Both{half.ToF16(x), half.ToBF16(x)} }

//gpugen:kernel
func widen(hs arr.Vec[Both]) arr.Vec[[2]float32] { return arr.Map(hs, widenBoth) }

//gpugen:kernel
func narrow(xs arr.Vec[float32]) arr.Vec[Both] { return arr.Map(xs, narrowBoth) }

// linear has halves as a matrix, a scalar, a constant and a result.
//
//gpugen:kernel
func linear(w arr.Mat[half.F16], x arr.Vec[half.BF16], scale half.F16) arr.Vec[half.BF16] {
	return arr.Map(arr.Rows(arr.Map(w, half.F16.Float32)), func(row arr.Vec[float32]) half.BF16 {
		sum := arr.Fold(arr.ZipWith(row, arr.Map(x, half.BF16.Float32), arr.Mul), 0, arr.Add)
		return half.ToBF16(sum*scale.Float32() + half.ToF16(2049).Float32())
	})
}

//gpugen:kernel
func peak(hs arr.Vec[half.F16]) half.F16 {
	return arr.Fold(hs, half.F16FromBits(0xfc00), func(a, b half.F16) half.F16 { return half.ToF16(max(a.Float32(), b.Float32())) })
}
