// Package inlined instantiates the generic helpers of the loops.
package inlined

import "github.com/gpugen/gpugen/rt/abi"

func Select(c bool, x, y float32) float32 { return abi.Select(c, x, y) }

func Cut(xs []float32, from, n int64) []float32 { return abi.Cut(xs, from, n) }
