// Package tensor has sums of products of halves and of bytes, in every layout and with each kind of operand and epilogue.
package tensor

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
)

func widen(x int8) int32 { return int32(x) }

// product reads the left operand along the depth, and the right one across it.
//
//gpugen:kernel
func product(a, b arr.Mat[half.BF16]) arr.Mat[float32] {
	return arr.MatMul(arr.Map(a, half.BF16.Float32), arr.Map(b, half.BF16.Float32))
}

// layers is a plain loop over batches, with both operands the other way round. It starts from c, and ends in a half.
//
//gpugen:kernel
func layers(a, b arr.Cube[half.F16], c arr.Cube[float32]) arr.Cube[half.F16] {
	return arr.MapIndexed(c, func(at arr.Ix3, sum float32) half.F16 {
		for k := range a.Shape()[1] {
			sum += a.At(arr.Ix3{at[0], k, at[1]}).Float32() * b.At(arr.Ix3{at[0], at[2], k}).Float32() // fault: short operand
		}
		return half.ToF16(max(sum, 0))
	})
}

// quantised reads a window of the left operand in place, and must transpose the right one.
//
//gpugen:kernel
func quantised(a, b arr.Mat[int8], skip int, divisors arr.Vec[int32]) arr.Mat[int32] {
	window := arr.Slice(a, arr.Ix2{skip, skip}, a.Shape())
	return arr.MapIndexed(arr.MatMul(arr.Map(window, widen), arr.Map(b, widen)), func(at arr.Ix2, sum int32) int32 {
		return sum / divisors.At(at[1]) // fault: divisor
	})
}

// bestScores gathers one operand and rounds the other, and folds the rows of the result.
//
//gpugen:kernel
func bestScores(table arr.Mat[half.BF16], rows arr.Vec[int], keys arr.Mat[float32]) arr.Vec[float32] {
	return arr.Map(rows, func(row int) float32 {
		return arr.Fold(arr.Map(arr.Rows(keys), func(key arr.Vec[float32]) float32 {
			return arr.Sum(arr.MapIndexed(key, func(k int, x float32) float32 {
				return table.At(arr.Ix2{row, k}).Float32() * half.ToBF16(x).Float32() // fault: row
			}))
		}), -1e9, arr.Max)
	})
}

// convolve has three taps for each channel, and pads with zeros.
//
//gpugen:kernel
func convolve(filters arr.Cube[int8], signals arr.Mat[int8]) arr.Mat[int32] {
	channels, length := signals.Shape()[0], signals.Shape()[1]
	return arr.Generate(arr.Ix2{filters.Shape()[0], length}, func(at arr.Ix2) (sum int32) {
		for channel := range channels {
			for tap := range 3 {
				if x := at[1] + tap - 1; 0 <= x && x < length {
					sum += widen(filters.At(arr.Ix3{at[0], channel, tap})) * widen(signals.At(arr.Ix2{channel, x}))
				}
			}
		}
		return sum
	})
}

// mixed has an operand that is no half, and so must keep all its bits.
//
//gpugen:kernel
func mixed(a arr.Mat[half.BF16], b arr.Mat[float32]) arr.Mat[float32] {
	return arr.MatMul(arr.Map(a, half.BF16.Float32), b)
}
