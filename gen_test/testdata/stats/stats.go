// Package stats is a library that knows nothing of the kernels that others make of it.
package stats

import "github.com/gpugen/gpugen/rt/arr"

// Total adds the elements.
func Total[T int32 | float32](xs arr.Vec[T]) T { return arr.Sum(xs) }

// A Sample is values with their weights.
type Sample[T int32 | float32] struct{ Values, Weights arr.Vec[T] }

// Rate returns value i for each unit of its weight.
func (s Sample[T]) Rate(i int) T {
	return s.Values.At(i) / s.Weights.At(i)
}
