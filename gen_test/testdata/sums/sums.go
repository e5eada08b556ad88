// Package sums tests that long sums of equal floats are accurate wherever they run.
//
// Equal terms are the hard case: their rounding errors all point one way. The kernels make their
// own terms, so that even 10^8 of them need no memory on the host.
package sums

import "github.com/gpugen/gpugen/rt/arr"

// moments has an operator whose fields combine one by one.
type moments struct {
	sum, greatest float32
	count         int32
}

func momentsOf(x float32) moments { return moments{x, x, 1} }

func (a moments) merge(b moments) moments {
	return moments{a.sum + b.sum, max(a.greatest, b.greatest), a.count + b.count}
}

// A stretch is the sum of the terms from one index up to another. Joining does not commute, and has
// no neutral element that the compiler knows.
type stretch struct {
	sum      float32
	from, to int32
	broken   bool
}

func stretches(n int, x float32) arr.Vec[stretch] {
	return arr.Generate(n, func(i int) stretch { return stretch{sum: x, from: int32(i), to: int32(i + 1)} })
}

func (a stretch) join(b stretch) stretch {
	return stretch{a.sum + b.sum, a.from, b.to, a.broken || b.broken || a.to != b.from}
}

// inOrder returns the sum, or -1 if terms were skipped or out of order.
func (a stretch) inOrder() float32 {
	if a.broken {
		return -1
	}
	return a.sum
}

// totals is one sum by each kind of operator.
type totals struct{ Seeded, Unseeded, Accumulated, Fieldwise, Ordered, Real, Imag float32 }

func foldEachWay(n int, x float32) totals {
	z := arr.Fold(arr.Replicate(n, complex(x, x)), 0, arr.Add)
	step := func(a moments, x float32) moments { return a.merge(momentsOf(x)) }
	return totals{
		Seeded:      arr.Fold(arr.Replicate(n-1, x), x, arr.Add),
		Unseeded:    arr.Fold1(arr.Replicate(n, x), arr.Add),
		Accumulated: arr.Accumulate(arr.Replicate(n, x), moments{greatest: -1}, step, moments.merge).sum,
		Fieldwise:   arr.Fold1(arr.Replicate(n, momentsOf(x)), moments.merge).sum,
		Ordered:     arr.Fold(stretches(n-1, x), stretch{sum: x, from: -1}, stretch.join).inOrder(),
		Real:        real(z),
		Imag:        imag(z),
	}
}

//gpugen:kernel
func whole(n int, x float32) totals { return foldEachWay(n, x) }

// ragged has a length for each row, so one thread folds it on any device.
//
//gpugen:kernel
func ragged(lengths arr.Vec[int], x float32) arr.Vec[totals] {
	return arr.Map(lengths, func(n int) totals { return foldEachWay(n, x) })
}

//gpugen:kernel
func nested(xs arr.Vec[float32], n int) arr.Vec[float32] {
	return arr.Map(xs, func(x float32) float32 { return arr.Fold(arr.Replicate(n, x), 0, arr.Add) })
}

// allPairs folds the same elements in each row, so a warp may take several rows at once.
//
//gpugen:kernel
func allPairs(xs arr.Vec[float32], n int) arr.Vec[float32] {
	ones := arr.Compute(arr.Replicate(n, float32(1)))
	return arr.Map(xs, func(x float32) float32 {
		return arr.Fold(arr.Map(ones, func(one float32) float32 { return one * x }), 0, arr.Add)
	})
}

func rowsOf[T any](xs arr.Vec[T], n int) arr.Mat[T] {
	return arr.Generate(arr.Ix2{xs.Len(), n}, func(i arr.Ix2) T { return xs.At(i[0]) })
}

//gpugen:kernel
func rows(xs arr.Vec[float32], n int) arr.Vec[float32] {
	return arr.FoldInner(rowsOf(xs, n), 0, arr.Add)
}

//gpugen:kernel
func columns(width, n int, x float32) arr.Vec[float32] {
	return arr.FoldInner(arr.Transpose(arr.Compute(arr.Replicate(arr.Ix2{n, width}, x))), 0, arr.Add)
}

//gpugen:kernel
func segments(offsets arr.Vec[int], n int, x float32) arr.Vec[float32] {
	return arr.Map(arr.Fold1Seg(stretches(n, x), offsets, stretch.join), stretch.inOrder)
}

func piece[L arr.Level](n int, x float32) arr.Push[L, float32] {
	sums := [2]float32{arr.Fold(arr.Replicate(n, x), 0, arr.Add), arr.Fold1(stretches(n, x), stretch.join).inOrder()}
	return arr.ToPush[L](arr.Generate(2, func(i int) float32 { return sums[i] }))
}

//gpugen:kernel
func inBlock(n int, x float32) arr.Push[arr.Grid, float32] {
	return arr.Distribute(1, func(int) arr.Push[arr.Block, float32] { return piece[arr.Block](n, x) })
}

//gpugen:kernel
func inWarp(n int, x float32) arr.Push[arr.Grid, float32] {
	return arr.Distribute(1, func(int) arr.Push[arr.Block, float32] {
		return arr.Distribute(1, func(int) arr.Push[arr.Warp, float32] { return piece[arr.Warp](n, x) })
	})
}

// ownLoop must keep Go's order, and so its error.
//
//gpugen:kernel
func ownLoop(lengths arr.Vec[int], x float32) arr.Vec[float32] {
	return arr.Map(lengths, func(n int) (sum float32) {
		for range n {
			sum += x
		}
		return sum
	})
}
