package operators

import (
	"github.com/gpugen/gpugen/rt/arr"
)

// Refused: zero that is not neutral: merge(100, 102) is 202, not 102
// Refused: merge(start, arr.Accumulate(
//
//gpugen:kernel
func sumFrom100(xs ints) int { return arr.Accumulate(xs, 100, arr.Add[int], arr.Add[int]) }

// Refused: where start is 2
//
//gpugen:kernel
func sumFromParameter(xs ints, start int) int {
	return arr.Accumulate(xs, start, arr.Add[int], arr.Add[int])
}

// Refused: not neutral
//
//gpugen:kernel
func sumsOfRowsFromOne(m arr.Mat[float32]) floats {
	return arr.AccumulateInner(m, 1, arr.Add[float32], arr.Add[float32])
}

// Refused: not neutral
//
//gpugen:kernel
func sumsInThreadsFromOne(m arr.Mat[int]) ints {
	return arr.Map(arr.Rows(m), func(row ints) int { return arr.Accumulate(row, 1, arr.Add[int], arr.Add[int]) })
}

// Every result is at least the floor, so the floor is neutral for them.
//
//gpugen:kernel
func maxFromFloor(xs ints, floor int) int {
	return arr.Accumulate(xs, floor, arr.Max[int], arr.Max[int])
}

//gpugen:kernel
func accumulatedCount(xs ints) int { return arr.Accumulate(xs, 0, countIfPositive, arr.Add) }

//gpugen:kernel
func accumulatedLookups(table, ids ints) int {
	return arr.Accumulate(ids, 0, func(sum, id int) int { return sum + table.At(id) }, arr.Add)
}

//gpugen:kernel
func accumulatedNegation(xs ints) int { return arr.Accumulate(xs, 0, minus, arr.Add) }

// Refused: accumulates
//
//gpugen:kernel
func countMergedByStep(xs ints) int { return arr.Accumulate(xs, 0, countIfPositive, countIfPositive) }

// Refused: disagrees with its merge: step(1, 3) is 2, but merge(1, step(0, 3)) is 1
//
//gpugen:kernel
func countMergedByMax(xs ints) int { return arr.Accumulate(xs, 0, countIfPositive, arr.Max) }

// Refused: disagrees with its merge
// Refused: arr.Recurrence(
//
//gpugen:kernel
func accumulatedDecay(xs doubles) float64 {
	return arr.Accumulate(xs, 0, func(a, x float64) float64 { return 0.99999*a + x }, arr.Add)
}

// Refused: disagrees with its merge
//
//gpugen:kernel
func countUpToBound(xs ints) int {
	return arr.Accumulate(xs, 0, func(n, _ int) int { return min(n+1, 50000) }, arr.Add)
}

//gpugen:kernel
func countCappedBothWays(xs ints) int {
	return arr.Accumulate(xs, 0, func(n, _ int) int { return min(n+1, 50000) }, func(a, b int) int { return min(a+b, 50000) })
}

//gpugen:kernel
func countsByDigit(xs arr.Vec[uint8]) [32]int32 {
	return arr.Accumulate(xs, [32]int32{}, func(h [32]int32, x uint8) [32]int32 {
		h[x%32]++
		return h
	}, func(a, b [32]int32) [32]int32 {
		for i := range a {
			a[i] += b[i]
		}
		return a
	})
}

type ends struct{ n, first, last, rises int }

func (e ends) add(x int) ends { return e.join(ends{1, x, x, 0}) }

func (e ends) join(next ends) ends {
	switch {
	case e.n == 0:
		return next
	case next.n == 0:
		return e
	case next.first > e.last:
		e.rises++
	}
	return ends{e.n + next.n, e.first, next.last, e.rises + next.rises}
}

//gpugen:kernel
func rises(xs ints) int { return arr.Accumulate(xs, ends{}, ends.add, ends.join).rises }

// Refused: disagrees with its merge
//
//gpugen:kernel
func risesWithoutSeams(xs ints) int {
	return arr.Accumulate(xs, ends{}, ends.add, func(a, b ends) ends {
		joined := a.join(b)
		joined.rises = a.rises + b.rises
		return joined
	}).rises
}

// The merge is right for one element on its right, and wrong for two.
//
// Refused: merge that is not associative
//
//gpugen:kernel
func hashMergedAsOneStep(xs ints) keyed {
	merge := func(a, b keyed) keyed {
		if b.key == 0 {
			return a
		}
		return keyed{a.key + b.key, 31*a.sum + b.sum}
	}
	return arr.Accumulate(xs, keyed{}, func(a keyed, x int) keyed { return merge(a, keyed{1, x}) }, merge)
}
