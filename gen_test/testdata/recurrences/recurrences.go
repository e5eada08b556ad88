// Package recurrences tests arr.Recurrence against plain loops.
package recurrences

import "github.com/gpugen/gpugen/rt/arr"

type price float32

//gpugen:kernel
func of32(a, b arr.Vec[float32], seed float32) arr.Vec[float32] { return arr.Recurrence(a, b, seed) }

//gpugen:kernel
func of64(a, b arr.Vec[float64], seed float64) arr.Vec[float64] { return arr.Recurrence(a, b, seed) }

//gpugen:kernel
func ofComplex64(a, b arr.Vec[complex64], seed complex64) arr.Vec[complex64] {
	return arr.Recurrence(a, b, seed)
}

//gpugen:kernel
func ofComplex128(a, b arr.Vec[complex128], seed complex128) arr.Vec[complex128] {
	return arr.Recurrence(a, b, seed)
}

//gpugen:kernel
func ofWords(a, b arr.Vec[uint64], seed uint64) arr.Vec[uint64] { return arr.Recurrence(a, b, seed) }

//gpugen:kernel
func ofBytes(a, b arr.Vec[int8], seed int8) arr.Vec[int8] { return arr.Recurrence(a, b, seed) }

// discounted runs from the right, with one factor, on a named type.
//
//gpugen:kernel
func discounted(rewards arr.Vec[price], factor price) arr.Vec[price] {
	return arr.Reverse(arr.Recurrence(arr.Replicate(rewards.Len(), factor), arr.Reverse(rewards), 0))
}

//gpugen:kernel
func ofRows(a, b arr.Mat[float32], seed float32) arr.Mat[float32] {
	return arr.FromRows(arr.ZipWith(arr.Rows(a), arr.Rows(b), func(a, b arr.Vec[float32]) arr.Vec[float32] { return arr.Recurrence(a, b, seed) }))
}

//gpugen:kernel
func lastOfPrefixes(a, b arr.Vec[float32], seed float32, lengths arr.Vec[int]) arr.Vec[float32] {
	return arr.Map(lengths, func(n int) float32 { return arr.Last(arr.Recurrence(arr.Take(a, n), arr.Take(b, n), seed)) })
}

const piece = 64

//gpugen:kernel
func ofPieces(steps arr.Vec[arr.Pair[float32, float32]], seed float32) arr.Push[arr.Grid, float32] {
	return arr.SplitMap(steps, piece, func(steps arr.Vec[arr.Pair[float32, float32]]) arr.Push[arr.Block, float32] {
		a, b := arr.Unzip(steps)
		return arr.ToPush[arr.Block](arr.Recurrence(a, b, seed))
	})
}
