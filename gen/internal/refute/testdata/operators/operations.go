package operators

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

// Refused: folds
//
//gpugen:kernel
func rows(m arr.Mat[int]) ints { return arr.FoldInner(m, 0, minus) }

// Refused: folds
//
//gpugen:kernel
func segments(xs, offsets ints) ints { return arr.Fold1Seg(xs, offsets, minus) }

// Refused: scans
// Refused: arr.ScanL(arr.Map(xs, amount), seed, arr.Add)
//
//gpugen:kernel
func scannedSegments(xs, offsets ints) ints { return arr.ScanSeg(xs, offsets, minus) }

// Refused: op(op(1, 2), 3) is -4, but op(1, op(2, 3)) is 2
//
//gpugen:kernel
func fromTheRight(xs ints) ints { return arr.ScanR1(xs, minus) }

// Refused: folds
//
//gpugen:kernel
func raggedRows(xs, offsets ints) ints {
	return arr.Generate(offsets.Len()-1, func(i int) int {
		return arr.Fold(arr.Take(arr.Drop(xs, offsets.At(i)), offsets.At(i+1)-offsets.At(i)), 0, minus)
	})
}

// Refused: folds
//
//gpugen:kernel
func triangle(xs ints) ints {
	return arr.Generate(xs.Len(), func(i int) int { return arr.Fold(arr.Take(xs, i), 0, minus) })
}

// Refused: folds
//
//gpugen:kernel
func totalsOfPieces(xs ints) int { return arr.Fold1(arr.Map(arr.SplitUp(xs, 1024), arr.First), minus) }

// Refused: scans
//
//gpugen:kernel
func scansInThreads(m arr.Mat[int]) ints {
	return arr.Map(arr.Rows(m), func(row ints) int { return arr.Last(arr.ScanL1(row, minus)) })
}

// Refused: scans
//
//gpugen:kernel
func scansInWarps(xs ints) arr.Push[arr.Grid, int] {
	return arr.SplitMap(xs, 128, func(piece ints) arr.Push[arr.Block, int] {
		return arr.SplitMap(piece, 32, func(part ints) arr.Push[arr.Warp, int] { return arr.ToPush[arr.Warp](arr.ScanL1(part, minus)) })
	})
}

// Refused: folds
//
//gpugen:kernel
func triples(xs ints) ints {
	return arr.Map(arr.SplitUp(xs, 3), func(p ints) int { return arr.Fold1(p, minus) })
}

// Two elements can be grouped in only one way.
//
//gpugen:kernel
func pairs(xs ints) ints {
	return arr.Map(arr.SplitUp(xs, 2), func(p ints) int { return arr.Fold1(p, minus) })
}

// Refused: op(op(100, 1), 2) is 97, but op(100, op(1, 2)) is 101
//
//gpugen:kernel
func seededPairs(xs ints) ints {
	return arr.Map(arr.SplitUp(xs, 2), func(p ints) int { return arr.Fold(p, 100, minus) })
}

// These have a lawful operator for the elements, and a seed that breaks it.

// Refused: op(op(-5,
//
//gpugen:kernel
func negativeSeed(xs ints) int { return arr.Fold(nonNegative(xs), -5, capped) }

// Refused: op(op(-5,
//
//gpugen:kernel
func negativeSeedOfScan(xs ints) ints { return arr.ScanL(nonNegative(xs), -5, capped) }

// Refused: , -5)
//
//gpugen:kernel
func negativeSeedOnTheRight(xs ints) ints {
	return arr.ScanR(nonNegative(xs), -5, func(a, b int) int { return max(a+b, 0) - max(a+b-100, 0) })
}

// Refused: op(op(-5,
//
//gpugen:kernel
func negativeSeedInThreads(m arr.Mat[int]) ints {
	return arr.Map(arr.Rows(m), func(row ints) int { return arr.Last(arr.ScanL(nonNegative(row), -5, capped)) })
}

func into(bins ints) func(int) (int, bool) {
	return func(i int) (int, bool) { return bins.At(i), true }
}

// Refused: permutes
// Refused: arr.Histogram
//
//gpugen:kernel
func countsByPermute(xs, bins ints, n int) ints {
	return arr.Permute(arr.Replicate(n, 0), xs, into(bins), func(count, _ int) int { return count + 1 })
}

// Refused: does not commute
// Refused: [not-commutative]
//
//gpugen:kernel
func lastWriter(slots, xs, bins ints) ints {
	return arr.Permute(slots, xs, into(bins), func(_, x int) int { return x })
}

// Refused: does not commute
//
//gpugen:kernel
func lastWriterFarApart(slots, xs ints) ints {
	return arr.Permute(slots, xs, func(i int) (int, bool) { return i % 1000, true }, func(_, x int) int { return x })
}

// Refused: does not commute
//
//gpugen:kernel
func bestWithTies(slots arr.Vec[hit], scores floats, bins ints) arr.Vec[hit] {
	return arr.Permute(slots, hits(scores), into(bins), higher)
}

//gpugen:kernel
func bestByIndex(scores floats, bins ints, n int) arr.Vec[hit] {
	return arr.Permute(arr.Replicate(n, hit{f32.Inf(-1), -1}), hits(scores), into(bins), func(a, b hit) hit {
		if b.beats(a) {
			return b
		}
		return a
	})
}

// The operator keeps one key of the two, but the elements of a slot have the same.
//
//gpugen:kernel
func sumsInSlotsOfKeys(xs arr.Vec[keyed], n int) arr.Vec[keyed] {
	return arr.Permute(arr.Replicate(n, keyed{}), xs, func(i int) (int, bool) { return xs.At(i).key, true },
		func(a, b keyed) keyed { return keyed{b.key, a.sum + b.sum} })
}

// Refused: does not commute
//
//gpugen:kernel
func sumsInSlotsOfHashes(xs arr.Vec[keyed]) arr.Vec[keyed] {
	return arr.Permute(arr.Replicate(8, keyed{}), xs, func(i int) (int, bool) { return xs.At(i).key & 7, true },
		func(a, b keyed) keyed { return keyed{b.key, a.sum + b.sum} })
}

//gpugen:kernel
func cappedSkippingNegatives(xs, bins ints, n int) ints {
	return arr.Permute(arr.Replicate(n, 0), xs, func(i int) (int, bool) { return bins.At(i), xs.At(i) >= 0 }, capped)
}

// Refused: permutes
//
//gpugen:kernel
func cappedFromSignedSlots(slots, xs, bins ints) ints {
	return arr.Permute(slots, nonNegative(xs), into(bins), capped)
}

//gpugen:ignore not-associative
//gpugen:kernel
func vouchedFor(xs ints) int { return arr.Fold(xs, 0, capped) }

//gpugen:kernel
func vouchedZero(xs ints, zero int) int {
	return arr.Accumulate(xs, zero, arr.Add[int], arr.Add[int]) //gpugen:ignore not-associative
}

// Refused: does not commute
//
//gpugen:ignore not-associative
//gpugen:kernel
func vouchedForOneLaw(slots, xs, bins ints) ints { return arr.Permute(slots, xs, into(bins), minus) }
