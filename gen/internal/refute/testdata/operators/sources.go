package operators

import (
	"github.com/gpugen/gpugen/rt/arr"
)

// The kernels here cap a sum, which is associative unless an element is negative.

//gpugen:kernel
func cappedAfterCompute(xs ints) int { return arr.Fold(arr.Compute(nonNegative(xs)), 0, capped) }

//gpugen:kernel
func cappedAfterFilter(xs ints) int {
	return arr.Fold(arr.Filter(xs, func(x int) bool { return x > 0 }), 0, capped)
}

// Refused: not associative
//
//gpugen:kernel
func cappedAfterLooseFilter(xs ints) int {
	return arr.Fold(arr.Filter(xs, func(x int) bool { return x > -50 }), 0, capped)
}

//gpugen:kernel
func cappedAfterSort(xs ints) int { return arr.Fold(arr.Reverse(arr.Sort(nonNegative(xs))), 0, capped) }

//gpugen:kernel
func cappedAfterScan(xs ints) int { return arr.Fold(arr.ScanL(xs, 0, arr.Max), 0, capped) }

// Refused: not associative
//
//gpugen:kernel
func cappedAfterSignedScan(xs ints) int { return arr.Fold(arr.ScanL1(xs, arr.Add), 0, capped) }

//gpugen:kernel
func cappedHistogram(xs ints) ints { return arr.ScanL1(arr.Histogram(16, xs), capped) }

//gpugen:kernel
func cappedRowSums(m arr.Mat[int]) int {
	return arr.Fold(arr.FoldInner(arr.ZipWith(m, m, arr.Mul), 0, arr.Add), 0, capped)
}

//gpugen:kernel
func cappedSegments(xs, offsets ints) int {
	return arr.Fold(arr.FoldSeg(nonNegative(xs), offsets, 0, capped), 0, capped)
}

//gpugen:kernel
func cappedExpansion(xs ints) int {
	return arr.Fold(arr.Expand(xs, func(x int) int { return x & 3 }, func(_, j int) int { return 40 * j }), 0, capped)
}

//gpugen:kernel
func cappedAboveLeast(xs ints) int {
	least := arr.Fold1(xs, arr.Min)
	return arr.Fold(arr.Map(xs, func(x int) int { return x - least }), 0, capped)
}

//gpugen:kernel
func cappedDistancesToEnd(xs ints, n int) ints {
	return arr.Generate(n, func(i int) int {
		return arr.Fold(arr.Map(nonNegative(xs), func(x int) int { return x * (n - i) }), 0, capped)
	})
}

//gpugen:kernel
func cappedAfterCheck(xs ints) int {
	if arr.Fold(xs, 0, arr.Min) < 0 {
		panic("negative amount")
	}
	return arr.Fold(xs, 0, capped)
}

//gpugen:kernel
func cappedWithCheck(xs ints) int {
	return arr.Fold(arr.Map(xs, func(x int) int {
		if x < 0 {
			panic("negative amount")
		}
		return x
	}), 0, capped)
}

//gpugen:kernel
func cappedInLoop(xs ints, rounds int) ints {
	ys := arr.Compute(nonNegative(xs))
	for range rounds {
		ys = arr.ScanL1(ys, capped)
	}
	return ys
}

// Refused: not associative
//
//gpugen:kernel
func cappedInSinkingLoop(xs ints, rounds int) ints {
	ys := arr.Compute(nonNegative(xs))
	for range rounds {
		prev := arr.ScanL1(ys, capped)
		ys = arr.Compute(arr.Map(prev, func(y int) int { return 60 - y }))
	}
	return ys
}

//gpugen:kernel
func cappedInSharedMemory(xs ints) arr.Push[arr.Grid, int] {
	return arr.SplitMap(xs, 64, func(piece ints) arr.Push[arr.Block, int] {
		return arr.ToPush[arr.Block](arr.ScanL1(arr.Force(arr.ToPush[arr.Block](nonNegative(piece))), capped))
	})
}

// No made-up text ends a number, so the source cannot be run.
//
// Refused: not associative
//
//gpugen:kernel
func differenceOfParsed(text arr.Vec[uint64], starts ints) int {
	return arr.Fold1(arr.Map(starts, func(i int) (n int) {
		for ; text.At(i)*0x9e3779b97f4a7c15 != 12345; i++ {
			n += int(text.At(i))
		}
		return n
	}), minus)
}

// Refused: not associative
//
//gpugen:kernel
func differenceUnderStrangeShapes(xs, ys ints) int {
	if xs.Len() != 3*ys.Len()+1 {
		panic("wrong shapes")
	}
	return arr.Fold1(xs, minus)
}
