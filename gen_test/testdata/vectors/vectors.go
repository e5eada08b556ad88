// Package vectors runs test cases published by Accelerate and Futhark.
//
// The cases are not part of this repository; see [github.com/gpugen/gpugen/internal/testenv.Vectors].
// Those that have no function of their own in package arr are composed from the others.
package vectors

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func constant(n int) arr.Vec[float32] { return arr.Generate(n, func(int) float32 { return 1.2 }) }

//gpugen:kernel
func countFromOne(n int) arr.Vec[int64] {
	return arr.Generate(n, func(i int) int64 { return int64(i) + 1 })
}

//gpugen:kernel
func halfSteps(shape arr.Ix2) arr.Mat[float32] {
	return arr.Generate(shape, func(i arr.Ix2) float32 { return 0.5 * float32(i[0]*10+i[1]) })
}

//gpugen:kernel
func linearIndex(shape arr.Ix2) arr.Mat[int32] {
	return arr.Generate(shape, func(i arr.Ix2) int32 { return int32(i[0]*2 + i[1]) })
}

//gpugen:kernel
func addScalar(xs arr.Vec[int64], y int64) arr.Vec[int64] {
	return arr.Map(xs, func(x int64) int64 { return x + y })
}

//gpugen:kernel
func addMatrices(xs, ys arr.Mat[int64]) arr.Mat[int64] {
	xs, ys = arr.Common(xs, ys)
	return arr.ZipWith(xs, ys, arr.Add)
}

// A route chooses where each element of a matrix comes from.
type route uint8

const (
	swapAxes route = iota
	reverseRows
	repeatRow
)

//gpugen:kernel
func reroute(r route, xs arr.Mat[int64], shape arr.Ix2) arr.Mat[int64] {
	return arr.Backpermute(xs, shape, func(i arr.Ix2) arr.Ix2 {
		switch r {
		case swapAxes:
			return arr.Ix2{i[1], i[0]}
		case reverseRows:
			return arr.Ix2{i[0], shape[1] - 1 - i[1]}
		}
		return arr.Ix2{0, i[1]}
	})
}

//gpugen:kernel
func gather(xs arr.Vec[int64], indices arr.Vec[int]) arr.Vec[int64] {
	return arr.Backpermute(xs, indices.Len(), indices.At)
}

//gpugen:kernel
func transpose(xs arr.Cube[int64]) arr.Cube[int64] { return arr.Transpose(xs) }

// An operator is chosen at run time, so that one kernel serves many cases.
type operator uint8

const (
	add operator = iota
	multiply
	maximum
	bitAnd
)

func (o operator) apply(a, b int64) int64 {
	switch o {
	case add:
		return a + b
	case multiply:
		return a * b
	case maximum:
		return max(a, b)
	}
	return a & b
}

//gpugen:kernel
func foldRows(o operator, xs arr.Mat[int64], seed int64) arr.Vec[int64] {
	return arr.FoldInner(xs, seed, o.apply)
}

//gpugen:kernel
func sumFloatRows(xs arr.Mat[float32], seed float32) arr.Vec[float32] {
	return arr.FoldInner(xs, seed, arr.Add)
}

//gpugen:kernel
func allEven(xs arr.Mat[int64], seed bool) arr.Vec[bool] {
	even := arr.Map(xs, func(x int64) bool { return x%2 == 0 })
	return arr.FoldInner(even, seed, func(a, b bool) bool { return a && b })
}

//gpugen:kernel
func rowMinima(xs arr.Mat[int64]) arr.Vec[int64] { return arr.Fold1Inner(xs, arr.Min) }

type runs struct{ best, prefix, suffix, total int64 }

//gpugen:kernel
func bestRun(xs arr.Vec[int64]) int64 {
	single := func(x int64) runs { return runs{max(x, 0), max(x, 0), max(x, 0), x} }
	return arr.Fold1(arr.Map(xs, single), func(a, b runs) runs {
		return runs{
			best:   max(a.best, b.best, a.suffix+b.prefix),
			prefix: max(a.prefix, a.total+b.prefix),
			suffix: max(b.suffix, a.suffix+b.total),
			total:  a.total + b.total,
		}
	}).best
}

//gpugen:kernel
func dot(xs, ys arr.Vec[int32], seed int32) int32 {
	return arr.Fold(arr.ZipWith(xs, ys, arr.Mul), seed, arr.Add)
}

func indices32(n int) arr.Vec[int32] { return arr.Generate(n, func(i int) int32 { return int32(i) }) }

//gpugen:kernel
func sumIndices(n int, seed int32) int32 { return arr.Fold(indices32(n), seed, arr.Add) }

//gpugen:kernel
func lastOfScan(n int) int32 { return arr.Last(arr.ScanL1(indices32(n), arr.Add)) }

//gpugen:kernel
func scan(xs arr.Vec[int64], seed int64) (all, post arr.Vec[int64]) {
	all = arr.ScanL(xs, seed, arr.Add)
	return all, arr.Drop(all, 1)
}

//gpugen:kernel
func prescan(xs arr.Vec[int64], seed int64) (arr.Vec[int64], int64) {
	return arr.ScanLTotal(xs, seed, arr.Add)
}

//gpugen:kernel
func scanRows(xs arr.Mat[int64]) arr.Mat[int64] { return arr.ScanL1(xs, arr.Add) }

//gpugen:kernel
func foldSegments(xs arr.Mat[int64], lengths arr.Vec[int], seed int64) arr.Mat[int64] {
	return arr.FoldSeg(xs, arr.OffsetsOf(lengths), seed, arr.Add)
}

//gpugen:kernel
func scanSegments(xs arr.Mat[int64], lengths arr.Vec[int]) arr.Mat[int64] {
	return arr.ScanSeg(xs, arr.OffsetsOf(lengths), arr.Add)
}

func mirrored(xs arr.Mat[int64]) arr.Mat[int64] {
	return arr.Backpermute(xs, xs.Shape(), func(i arr.Ix2) arr.Ix2 { return arr.Ix2{i[0], xs.Shape()[1] - 1 - i[1]} })
}

// A place is so many elements into a segment.
type place struct{ segment, count int }

// scanSegmentsFromSeed gives each segment's seed and running totals, without the last if apart is
// set. From the right, the segments cover the end of each row.
//
//gpugen:kernel
func scanSegmentsFromSeed(xs arr.Mat[int64], lengths arr.Vec[int], seed int64, fromRight, apart bool) (out, totals arr.Mat[int64]) {
	if fromRight {
		xs, lengths = mirrored(xs), arr.Reverse(lengths)
	}
	out, totals = scanSegmentsLeft(xs, lengths, seed, apart)
	if fromRight {
		return mirrored(out), mirrored(totals)
	}
	return out, totals
}

func scanSegmentsLeft(xs arr.Mat[int64], lengths arr.Vec[int], seed int64, apart bool) (out, totals arr.Mat[int64]) {
	offsets := arr.OffsetsOf(lengths)
	inclusive := arr.ScanSeg(xs, offsets, arr.Add)
	totalAt := func(row int, p place) int64 {
		if p.count == 0 {
			return seed
		}
		return seed + inclusive.At(arr.Ix2{row, offsets.At(p.segment) + p.count - 1})
	}
	places := arr.Expand(arr.Iota(lengths.Len()), func(k int) int {
		if apart {
			return lengths.At(k)
		}
		return lengths.At(k) + 1
	}, func(k, j int) place { return place{k, j} })

	rows := xs.Shape()[0]
	out = arr.Generate(arr.Ix2{rows, places.Len()}, func(i arr.Ix2) int64 { return totalAt(i[0], places.At(i[1])) })
	return out, arr.Generate(arr.Ix2{rows, lengths.Len()}, func(i arr.Ix2) int64 { return totalAt(i[0], place{i[1], lengths.At(i[1])}) })
}

func within[I arr.Index](i, shape I) bool {
	for k := range arr.Rank[I]() {
		if arr.Axis(i, k) < 0 || arr.Axis(i, k) >= arr.Axis(shape, k) {
			return false
		}
	}
	return true
}

// Futhark skips an index that is out of range, where package arr reports it.
func combineWithin[I arr.Index, T any](dest arr.Pull[I, T], indices arr.Vec[I], xs arr.Vec[T], op func(T, T) T) arr.Pull[I, T] {
	return arr.Permute(dest, xs, func(k int) (I, bool) { return indices.At(k), within(indices.At(k), dest.Shape()) }, op)
}

func scatterWithin[I arr.Index, T any](dest arr.Pull[I, T], indices arr.Vec[I], xs arr.Vec[T]) arr.Pull[I, T] {
	kept := arr.Filter(arr.Zip(arr.Common(indices, xs)), func(p arr.Pair[I, T]) bool { return within(p.First, dest.Shape()) })
	keptIndices, keptValues := arr.Unzip(kept)
	return arr.Scatter(dest, keptIndices, keptValues)
}

//gpugen:kernel
func combine(o operator, dest arr.Mat[int64], indices arr.Vec[arr.Ix2], xs arr.Vec[int64]) arr.Mat[int64] {
	return combineWithin(dest, indices, xs, o.apply)
}

//gpugen:kernel
func combineFloats(dest arr.Vec[float32], indices arr.Vec[int], xs arr.Vec[float32]) arr.Vec[float32] {
	return combineWithin(dest, indices, xs, arr.Add)
}

//gpugen:kernel
func combineBytes(dest arr.Vec[int8], indices arr.Vec[int], xs arr.Vec[int8]) arr.Vec[int8] {
	return combineWithin(dest, indices, xs, arr.Add)
}

//gpugen:kernel
func scatter(dest arr.Mat[int64], indices arr.Vec[arr.Ix2], xs arr.Vec[int64]) arr.Mat[int64] {
	return scatterWithin(dest, indices, xs)
}

//gpugen:kernel
func scatterFlags(dest arr.Vec[bool], indices arr.Vec[int], xs arr.Vec[bool]) arr.Vec[bool] {
	return scatterWithin(dest, indices, xs)
}

//gpugen:kernel
func setDiagonal(dest arr.Mat[int64], xs arr.Vec[int64]) arr.Mat[int64] {
	return arr.Scatter(dest, arr.Generate(xs.Len(), func(i int) arr.Ix2 { return arr.Ix2{i, i} }), xs)
}

//gpugen:kernel
func keepOdd(xs arr.Mat[int64]) (kept, counts arr.Vec[int64]) {
	return arr.Filter(xs, func(x int64) bool { return x%2 != 0 }),
		arr.FoldInner(arr.Map(xs, func(x int64) int64 { return x & 1 }), 0, arr.Add)
}

//gpugen:kernel
func keepPositive(xs arr.Vec[int32]) arr.Vec[int32] {
	return arr.Filter(xs, func(x int32) bool { return x > 0 })
}

//gpugen:kernel
func threeWays(xs arr.Vec[int32]) (twos, threes, others arr.Vec[int32]) {
	twos, rest := arr.Partition(xs, func(x int32) bool { return x%2 == 0 })
	threes, others = arr.Partition(rest, func(x int32) bool { return x%3 == 0 })
	return twos, threes, others
}

//gpugen:kernel
func sort(xs arr.Vec[int32]) arr.Vec[int32] { return arr.Sort(xs) }

//gpugen:kernel
func smoothLine(xs arr.Vec[float64], steps int) arr.Vec[float64] {
	for range steps {
		xs = arr.Stencil(xs, arr.Clamp, func(w arr.Window[int, float64]) float64 { return (w.At(-1) + w.At(0) + w.At(1)) / 3 })
	}
	return xs
}

//gpugen:kernel
func smoothPlane(xs arr.Mat[float64], steps int) arr.Mat[float64] {
	for range steps {
		xs = arr.Stencil(xs, arr.Clamp, func(w arr.Window[arr.Ix2, float64]) float64 {
			at := func(row, column int) float64 { return w.At(arr.Ix2{row, column}) }
			return (at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) / 5
		})
	}
	return xs
}

//gpugen:kernel
func life(board arr.Mat[int32], steps int) arr.Mat[int32] {
	for range steps {
		board = arr.Stencil(board, arr.Wrap, func(w arr.Window[arr.Ix2, int32]) int32 {
			var alive int32
			for cell := range 9 {
				alive += w.At(arr.Ix2{cell/3 - 1, cell%3 - 1})
			}
			if alive == 3 || alive == 4 && w.At(arr.Ix2{}) == 1 {
				return 1
			}
			return 0
		})
	}
	return board
}
