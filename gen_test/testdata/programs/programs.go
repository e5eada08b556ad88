// Package programs tests kernels of several operations, with branches and loops around them.
package programs

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
)

type statistics struct {
	least, greatest, mean, variance float64
}

// standardise has sibling folds, scalar code after them, and a map that needs their results.
//
//gpugen:kernel
func standardise(xs arr.Vec[float64]) (arr.Vec[float64], statistics) {
	n := float64(xs.Len())
	s := statistics{least: arr.Fold1(xs, arr.Min), greatest: arr.Fold1(xs, arr.Max), mean: arr.Fold(xs, 0, arr.Add) / n}
	s.variance = arr.Fold(arr.ZipWith(xs, xs, arr.Mul), 0, arr.Add)/n - s.mean*s.mean
	scale := 1.0
	if s.greatest > s.least {
		scale = s.greatest - s.least
	}
	return arr.Map(xs, func(x float64) float64 { return (x - s.least) / scale }), s
}

// branch has an early return, a branch on a parameter and one on a fold. Its operations would
// fault if they left their branches.
//
//gpugen:kernel
func branch(xs arr.Vec[int32], divisor int32) (arr.Vec[int32], int32) {
	if xs.Len() == 0 {
		return arr.Replicate(2, divisor), -1
	}
	least := arr.Fold1(xs, arr.Min)
	switch {
	case least < 0:
		xs = arr.Filter(xs, func(x int32) bool { return x >= 0 })
	case divisor != 0:
		xs = arr.Compute(arr.Map(xs, func(x int32) int32 { return x / divisor }))
		least /= divisor
	}
	return arr.Reverse(xs), least
}

// fibonacci swaps two carried arrays, and its body reads away from the index that it writes.
//
//gpugen:kernel
func fibonacci(a, b arr.Vec[uint32], turns int) (arr.Vec[uint32], arr.Vec[uint32]) {
	for turn := range turns {
		if turn%4 == 3 {
			continue
		}
		a, b = b, arr.Compute(arr.ZipWith(arr.Reverse(a), b, arr.Add))
	}
	return a, b
}

// spread lets each element take its neighbours' maximum until nothing changes, or for limit turns.
//
//gpugen:kernel
func spread(xs arr.Vec[int32], limit int) (arr.Vec[int32], int) {
	for turns := 0; turns < limit; turns++ {
		next := arr.Stencil(xs, arr.Clamp, func(w arr.Window[int, int32]) int32 { return max(w.At(-1), w.At(0), w.At(1)) })
		changed := arr.ZipWith(xs, next, func(a, b int32) bool { return a != b })
		if !arr.Fold(changed, false, func(a, b bool) bool { return a || b }) {
			return xs, turns
		}
		xs = next
	}
	return xs, -1
}

// primesBelow carries an array that shrinks, and reads an element of it on each turn.
//
//gpugen:kernel
func primesBelow(n int) arr.Vec[int] {
	candidates := arr.Drop(arr.Iota(n), 2)
	for k := 0; k < candidates.Len(); k++ {
		prime := candidates.At(k)
		if prime*prime >= n {
			break
		}
		candidates = arr.Filter(candidates, func(x int) bool { return x == prime || x%prime != 0 })
	}
	return candidates
}

// pascal carries an array that grows.
//
//gpugen:kernel
func pascal(row int) arr.Vec[uint64] {
	xs := arr.Singleton[uint64](1)
	for range row {
		above := xs
		xs = arr.Compute(arr.Generate(above.Len()+1, func(i int) uint64 {
			if i == 0 || i == above.Len() {
				return 1
			}
			return above.At(i-1) + above.At(i)
		}))
	}
	return xs
}

// halves carries a view and a scalar that stays on the device.
//
//gpugen:kernel
//gpugen:ignore lazy-loop
func halves(xs arr.Vec[algebra.Affine]) algebra.Affine {
	total := algebra.Seed()
	for xs.Len() > 0 {
		front, back := arr.SplitAt(xs, (xs.Len()+1)/2)
		total = arr.Fold(front, total, algebra.Then)
		xs = back
	}
	return total
}

// countDown has nested loops, and faults once an element reaches zero.
//
//gpugen:kernel
func countDown(xs arr.Vec[int], outer, inner int) arr.Vec[int] {
	for range outer {
		for range inner {
			xs = arr.Compute(arr.Map(xs, func(x int) int {
				if x == 0 {
					panic("ran out") // fault: count down
				}
				return x - 1
			}))
		}
	}
	return xs
}

// runLengths chains a filter, whose length only the device knows, into two more results.
//
//gpugen:kernel
func runLengths(xs arr.Vec[uint8]) (values arr.Vec[uint8], lengths arr.Vec[int]) {
	starts := arr.Filter(arr.Iota(xs.Len()+1), func(i int) bool {
		return i == 0 || i == xs.Len() || xs.At(i) != xs.At(i-1)
	})
	ends, starts := arr.Common(arr.Drop(starts, 1), starts)
	lengths = arr.ZipWith(ends, starts, func(end, start int) int { return end - start })
	return arr.Backpermute(xs, lengths.Len(), starts.At), lengths
}

// countingSort sizes an array by a fold, and feeds a histogram to an expansion.
//
//gpugen:kernel
func countingSort(xs arr.Vec[int16]) arr.Vec[int16] {
	bins := int(arr.Fold(xs, -1, arr.Max)) + 1
	counts := arr.Histogram(bins, xs) // fault: histogram
	return arr.Expand(arr.Iota(bins), counts.At, func(value, _ int) int16 { return int16(value) })
}

// bisect is a loop with no parallel operation in it, over an array that one has made.
//
//gpugen:kernel
func bisect(weights arr.Vec[int32], target int32) (index int) {
	totals := arr.ScanL1(weights, arr.Add)
	for high := totals.Len(); index < high; {
		if middle := (index + high) / 2; totals.At(middle) < target {
			index = middle + 1
		} else {
			high = middle
		}
	}
	return index
}
