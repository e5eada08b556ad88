package arr

import "math"

// Permute starts from defaults and combines each element of xs into the place that target names,
// as op(old, new). It skips an element for which target returns false. The operator must be
// associative and must commute; float results may vary in rounding from run to run.
func Permute[I, J Index, T any](defaults Pull[J, T], xs Pull[I, T], target func(I) (J, bool), op func(T, T) T) Pull[J, T] {
	return combineInto(defaults, delay(xs.Shape(), func(i I) (none Pair[int, T]) {
		j, ok := target(i)
		if !ok {
			return Pair[int, T]{-1, none.Second}
		}
		return Pair[int, T]{slotOf(j, defaults.Shape()), xs.get(i)}
	}), op)
}

// Scatter starts from defaults and writes each element of xs at the matching element of indices.
// Those two must have one shape. Of several elements with one index, one whole value wins; which
// one is unspecified.
func Scatter[I, J Index, T any](defaults Pull[J, T], indices Pull[I, J], xs Pull[I, T]) Pull[J, T] {
	return combineInto(defaults, ZipWith(indices, xs, func(j J, x T) Pair[int, T] {
		return Pair[int, T]{slotOf(j, defaults.Shape()), x}
	}), nil)
}

// Histogram counts how often each of 0 to bins-1 occurs in indices. Any other index is an error.
func Histogram[I Index, N integer](bins int, indices Pull[I, N]) Vec[int] {
	counts := Replicate(bins, 0)
	return combineInto(counts, Map(indices, func(bin N) Pair[int, int] {
		return Pair[int, int]{slotOf(int(bin), counts.Len()), 1}
	}), Add)
}

func slotOf[J Index](j, shape J) int {
	requireInside(j, shape)
	return flatten(j, shape)
}

// Filter returns the elements for which keep is true, in row-major order.
func Filter[I Index, T any](xs Pull[I, T], keep func(T) bool) Vec[T] {
	kept, _ := partition(xs, keep, false)
	return kept
}

// Partition returns the elements for which keep is true and the others, each in row-major order.
func Partition[I Index, T any](xs Pull[I, T], keep func(T) bool) (yes, no Vec[T]) {
	return partition(xs, keep, true)
}

// Expand replaces each element x by the size(x) elements get(x, 0), get(x, 1) and so on.
func Expand[A, B any](xs Vec[A], size func(A) int, get func(A, int) B) Vec[B] {
	offsets := runningTotals(Map(xs, size))
	total := onHost(max(offsets.get(xs.Len()), 0))
	if total == math.MaxInt { // the sum has saturated
		fail("array too large: the sum of the sizes overflows int")
	}
	return expand(offsets, total, func(i, j int) B { return get(xs.get(i), j) })
}
