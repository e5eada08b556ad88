package kernels

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

// Weight is a parameter with Adam's two moments.
type Weight struct{ W, M, V float32 }

func valuesOf[I arr.Index](weights arr.Pull[I, Weight]) arr.Pull[I, float32] {
	return arr.Map(weights, func(w Weight) float32 { return w.W })
}

// adam takes the first step.
func adam[I arr.Index](weights arr.Pull[I, Weight], gradient arr.Pull[I, float32]) arr.Pull[I, Weight] {
	return arr.ZipWith(weights, gradient, func(w Weight, g float32) Weight {
		m, v := 0.9*w.M+0.1*g, 0.999*w.V+0.001*g*g
		return Weight{w.W - 1e-3*(m/0.1)/(f32.Sqrt(v/0.001)+1e-8), m, v}
	})
}

func affine(x matrix, w arr.Mat[Weight], bias arr.Vec[Weight]) matrix {
	return arr.MapIndexed(arr.MatMul(x, valuesOf(w)), func(i arr.Ix2, sum float32) float32 { return sum + bias.At(i[1]).W })
}

// trainingStep trains a classifier with one hidden layer, and returns its new weights and its loss.
//
//gpugen:kernel
func trainingStep(x matrix, labels arr.Vec[int32], w1 arr.Mat[Weight], b1 arr.Vec[Weight], w2 arr.Mat[Weight], b2 arr.Vec[Weight]) (
	arr.Mat[Weight], arr.Vec[Weight], arr.Mat[Weight], arr.Vec[Weight], float32) {
	n := float32(labels.Len())
	hidden := arr.Compute(arr.Map(affine(x, w1, b1), func(z float32) float32 { return max(z, 0) }))
	chances := arr.FromRows(arr.Map(arr.Rows(arr.Compute(affine(hidden, w2, b2))), func(row arr.Vec[float32]) arr.Vec[float32] {
		top := arr.Fold1(row, arr.Max)
		scaled := arr.Map(row, func(z float32) float32 { return f32.Exp(z - top) })
		total := arr.Sum(scaled)
		return arr.Map(scaled, func(e float32) float32 { return e / total })
	}))
	loss := arr.Sum(arr.MapIndexed(labels, func(i int, label int32) float32 { return -f32.Log(chances.At(arr.Ix2{i, int(label)})) })) / n
	outer := arr.Compute(arr.MapIndexed(chances, func(i arr.Ix2, chance float32) float32 {
		if int(labels.At(i[0])) == i[1] {
			chance--
		}
		return chance / n
	}))
	inner := arr.Compute(arr.ZipWith(arr.MatMul(outer, arr.Transpose(valuesOf(w2))), hidden, func(g, h float32) float32 {
		if h > 0 {
			return g
		}
		return 0
	}))
	return adam(w1, arr.MatMul(arr.Transpose(x), inner)), adam(b1, arr.Map(arr.Cols(inner), arr.Sum)),
		adam(w2, arr.MatMul(arr.Transpose(hidden), outer)), adam(b2, arr.Map(arr.Cols(outer), arr.Sum)), loss
}

// WeightAt is small, and has either sign.
func WeightAt(i int) float32 { return (Unit(i, 1) - 0.5) / 8 }

//gpugen:kernel
func weightVec(n int) arr.Vec[Weight] {
	return arr.Generate(n, func(i int) Weight { return Weight{W: WeightAt(i)} })
}

//gpugen:kernel
func weightMat(rows, cols int) arr.Mat[Weight] {
	return arr.Reshape(weightVec(rows*cols), arr.Ix2{rows, cols})
}
