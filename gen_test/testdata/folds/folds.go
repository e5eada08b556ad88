// Package folds tests folds of whole arrays, of rows and of segments.
package folds

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
)

type affine = algebra.Affine

//gpugen:kernel
func compose(xs arr.Vec[affine], seed affine) affine { return arr.Fold(xs, seed, algebra.Then) }

//gpugen:kernel
func multiply(xs arr.Vec[algebra.Matrix]) algebra.Matrix {
	return arr.Fold1(xs, algebra.Matrix.Times) // fault: no matrices
}

//gpugen:kernel
func composeNarrow(xs arr.Mat[algebra.Narrow]) algebra.Narrow {
	return arr.Fold(xs, 0x0305, algebra.Narrow.Then)
}

//gpugen:kernel
func joinMixed(xs arr.Pull[arr.Ix4, algebra.Mixed], seed algebra.Mixed) algebra.Mixed {
	return arr.Fold(arr.Transpose(xs), seed, algebra.Mixed.Join)
}

//gpugen:kernel
func lastNonZero(n int) int {
	return arr.Fold(arr.Generate(n, func(i int) int { return i + 1 }), 0, func(a, b int) int {
		if b == 0 {
			return a
		}
		return b
	})
}

//gpugen:kernel
func sum(xs arr.Vec[float32]) float32 { return arr.Fold(xs, 0, arr.Add) }

//gpugen:kernel
func extremes(xs arr.Vec[float32]) (least, greatest float32) {
	return arr.Fold1(xs, arr.Min), arr.Fold1(xs, arr.Max)
}

//gpugen:kernel
func sumBytes(xs arr.Vec[int8]) (total int8, allSmall bool) {
	small := arr.Map(xs, func(x int8) bool { return x < 50 })
	return arr.Fold(xs, 100, arr.Add), arr.Fold(small, true, func(a, b bool) bool { return a && b })
}

//gpugen:kernel
func dotComplex(xs, ys arr.Cube[complex64]) complex64 {
	xs, ys = arr.Common(xs, ys)
	return arr.Fold(arr.ZipWith(xs, ys, arr.Mul), 1i, arr.Add)
}

// onlySevens has an operator that faults on anything but its data, such as padding.
//
//gpugen:kernel
func onlySevens(xs arr.Mat[int32]) arr.Vec[int32] {
	return arr.Fold1Inner(xs, func(a, b int32) int32 { // fault: empty row
		if a != 7 || b != 7 {
			panic("not a seven") // fault: operator
		}
		return max(a, b)
	})
}

type wide [16]affine

func (w wide) then(v wide) wide {
	for i := range w {
		w[i] = algebra.Then(w[i], v[i])
	}
	return w
}

//gpugen:kernel block=96
func composeWide(xs arr.Vec[wide]) wide { return arr.Fold1(xs, wide.then) }

// A podium holds the greatest values seen, greatest first.
type podium [5]uint32

func (p podium) with(x uint32) podium {
	for i := range p {
		p[i], x = max(p[i], x), min(p[i], x)
	}
	return p
}

func (p podium) merge(q podium) podium {
	for _, x := range q {
		p = p.with(x)
	}
	return p
}

//gpugen:kernel
func topFive(xs arr.Vec[uint32]) podium {
	return arr.Accumulate(xs, podium{}, podium.with, podium.merge)
}

func hashByte(h affine, b uint8) affine { return algebra.Then(h, affine{A: 31, B: uint32(b)}) }

//gpugen:kernel
func hashRows(xs arr.Cube[uint8]) arr.Mat[affine] {
	return arr.AccumulateInner(xs, algebra.Identity(), hashByte, algebra.Then)
}

//gpugen:kernel
func composeRows(xs arr.Mat[affine], seed affine) arr.Vec[affine] {
	return arr.FoldInner(xs, seed, algebra.Then)
}

//gpugen:kernel
func halvedRowSums(xs arr.Pull[arr.Ix4, float32]) arr.Cube[float64] {
	return arr.Map(arr.FoldInner(xs, 0, arr.Add), func(s float32) float64 { return float64(s) / 2 })
}

//gpugen:kernel
func composeColumns(xs arr.Mat[algebra.Narrow]) arr.Vec[algebra.Narrow] {
	return arr.FoldInner(arr.Transpose(xs), 0x0305, algebra.Narrow.Then)
}

//gpugen:kernel
func composeSegments(xs arr.Vec[affine], offsets arr.Vec[int], seed affine) arr.Vec[affine] {
	return arr.FoldSeg(xs, offsets, seed, algebra.Then) // fault: offsets
}

//gpugen:kernel
func joinSegments(xs arr.Cube[algebra.Mixed], offsets arr.Vec[uint16]) arr.Cube[algebra.Mixed] {
	return arr.Fold1Seg(xs, offsets, algebra.Mixed.Join) // fault: empty segment
}

//gpugen:kernel
func sumSegments(xs arr.Vec[float32], lengths arr.Vec[int32]) arr.Vec[float32] {
	offsets := arr.OffsetsOf(lengths) // fault: lengths
	return arr.FoldSeg(xs, offsets, 0, arr.Add)
}
