// Package lazy has kernels that read costly lazy arrays many times, and never say Compute.
package lazy

import (
	"embed"

	"github.com/gpugen/gpugen/rt/arr"
)

//go:embed lazy.go
var sources embed.FS

type (
	vec = arr.Vec[int32]
	mat = arr.Mat[int32]
)

func dot(xs, ys vec) int32 {
	return arr.Fold(arr.ZipWith(xs, ys, arr.Mul), 0, arr.Add) // fault: shapes
}

func apply(m mat, xs vec) vec {
	return arr.Map(arr.Rows(m), func(row vec) int32 { return dot(row, xs) })
}

func product(a, b mat) mat {
	return arr.Generate(arr.Ix2{a.Shape()[0], b.Shape()[1]}, func(i arr.Ix2) (sum int32) {
		for k := range a.Shape()[1] {
			sum += a.At(arr.Ix2{i[0], k}) * b.At(arr.Ix2{k, i[1]}) // fault: inner
		}
		return sum
	})
}

//gpugen:kernel
func chain(a, b mat, xs vec) vec { return apply(b, apply(a, apply(b, apply(a, xs)))) }

// chosenChain is made in a branch, and read after it.
//
//gpugen:kernel
func chosenChain(a mat, xs vec, twice bool) vec {
	if twice {
		xs = apply(a, apply(a, xs))
	}
	return apply(a, apply(a, xs))
}

//gpugen:kernel
func traceOfProducts(a, b, c mat) int32 {
	abc := product(product(a, b), c)
	return arr.Fold(arr.Generate(min(abc.Shape()[0], abc.Shape()[1]), func(i int) int32 { return abc.At(arr.Ix2{i, i}) }), 0, arr.Add)
}

// gatherSums has a fault inside a fold, which depends on the data.
func gatherSums(xs vec, at mat) vec {
	return arr.Map(arr.Rows(at), func(row vec) int32 {
		return arr.Fold(arr.Map(row, func(j int32) int32 {
			return xs.At(int(j)) // fault: gather
		}), 0, arr.Add)
	})
}

//gpugen:kernel
func gatherChain(xs vec, at mat, first int) vec {
	return arr.Take(gatherSums(gatherSums(gatherSums(xs, at), at), at), first)
}

//gpugen:kernel
func pickSums(m mat, at vec) vec {
	sums := arr.Map(arr.Rows(m), func(row vec) int32 { return arr.Fold1(row, arr.Add) }) // fault: empty
	return arr.Map(at, func(i int32) int32 { return sums.At(int(i)) })
}

//gpugen:kernel
func rowsInLoop(m mat, xs vec, steps int) vec {
	applied := apply(m, xs)
	for range steps {
		xs = arr.Compute(arr.ZipWith(xs, applied, arr.Add))
	}
	return xs
}
