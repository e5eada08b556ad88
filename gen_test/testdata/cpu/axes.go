package cpu

import "github.com/gpugen/gpugen/rt/arr"

type matrix = arr.Mat[float32]

//gpugen:kernel
func matmul(a, b matrix) matrix { return arr.MatMul(a, b) }

// gram packs its left operand along its side, and linear its right one along the depth.
//
//gpugen:kernel
func gram(a arr.Mat[float64]) arr.Mat[float64] { return arr.MatMul(arr.Transpose(a), a) }

//gpugen:kernel
func linear(x, w matrix, bias arr.Vec[float32]) matrix {
	return arr.Generate(arr.Ix2{x.Shape()[0], w.Shape()[0]}, func(i arr.Ix2) float32 {
		sum := bias.At(i[1])
		for k := range x.Shape()[1] {
			sum += x.At(arr.Ix2{i[0], k}) * w.At(arr.Ix2{i[1], k})
		}
		return sum
	})
}

//gpugen:kernel
func countProduct(a, b arr.Mat[int32]) arr.Mat[int32] { return arr.MatMul(a, b) }

//gpugen:kernel
func matvec(m matrix, x arr.Vec[float32]) arr.Vec[float32] {
	return arr.Map(arr.Rows(m), func(row arr.Vec[float32]) float32 { return arr.Dot(row, x) })
}

//gpugen:kernel
func vecmat(m matrix, x arr.Vec[float32]) arr.Vec[float32] { return matvec(arr.Transpose(m), x) }

//gpugen:kernel
func columnSums(m matrix) arr.Vec[float32] { return arr.FoldInner(arr.Transpose(m), 0, arr.Add) }

//gpugen:kernel
func runningColumnSums(m matrix) matrix { return arr.Transpose(arr.ScanL1(arr.Transpose(m), arr.Add)) }

//gpugen:kernel
func latestOfColumns(m arr.Mat[int32]) arr.Vec[int32] {
	return arr.FoldInner(arr.Transpose(m), 7, latest)
}

//gpugen:kernel
func scanColumns(m arr.Mat[int32]) (arr.Mat[int32], arr.Vec[int32]) {
	return scanRows(arr.Transpose(m))
}

//gpugen:kernel
func transposed(m matrix) matrix { return arr.Transpose(m) }

//gpugen:kernel
func spreads(m arr.Mat[float64]) arr.Vec[float64] {
	return arr.Map(arr.Rows(m), func(row arr.Vec[float64]) float64 {
		return arr.Sum(arr.Map(row, func(x float64) float64 { return (x - 1) * (x - 1) }))
	})
}
