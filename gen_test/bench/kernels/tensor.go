package kernels

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
)

// BF16At is uniform in [-0.5, 0.5].
func BF16At(i, salt int) half.BF16 { return half.ToBF16(Unit(i, salt) - 0.5) }

// F16At is uniform in [-0.5, 0.5].
func F16At(i, salt int) half.F16 { return half.ToF16(Unit(i, salt) - 0.5) }

// Int8At takes every value.
func Int8At(i, salt int) int8 { return int8(Hash(i, salt)) }

func matrixOf[T any](rows, cols, salt int, element func(i, salt int) T) arr.Mat[T] {
	return arr.Generate(arr.Ix2{rows, cols}, func(at arr.Ix2) T { return element(at[0]*cols+at[1], salt) })
}

//gpugen:kernel
func matrixBF16(rows, cols, salt int) arr.Mat[half.BF16] { return matrixOf(rows, cols, salt, BF16At) }

//gpugen:kernel
func matrixF16(rows, cols, salt int) arr.Mat[half.F16] { return matrixOf(rows, cols, salt, F16At) }

//gpugen:kernel
func matrixInt8(rows, cols, salt int) arr.Mat[int8] { return matrixOf(rows, cols, salt, Int8At) }

//gpugen:kernel
func matmulBF16(a, b arr.Mat[half.BF16]) arr.Mat[float32] {
	return arr.MatMul(arr.Map(a, half.BF16.Float32), arr.Map(b, half.BF16.Float32))
}

//gpugen:kernel
func matmulF16(a, b arr.Mat[half.F16]) arr.Mat[float32] {
	return arr.MatMul(arr.Map(a, half.F16.Float32), arr.Map(b, half.F16.Float32))
}

// matmulInt8 takes the right operand transposed, which is the only layout that cuBLAS is fast for.
//
//gpugen:kernel
func matmulInt8(a, b arr.Mat[int8]) arr.Mat[int32] {
	widen := func(x int8) int32 { return int32(x) }
	return arr.MatMul(arr.Map(a, widen), arr.Transpose(arr.Map(b, widen)))
}
