package kit

import (
	"cmp"

	"github.com/gpugen/gpugen/rt/arr"
)

// Both returns the compound key of two others.
func Both[T any, A, B comparable](first func(T) A, second func(T) B) func(T) arr.Pair[A, B] {
	return func(x T) arr.Pair[A, B] { return arr.Pair[A, B]{First: first(x), Second: second(x)} }
}

// Descending sorts by a comparison of keys that are computed first, so that it cannot fault.
func Descending[T any, K cmp.Ordered](xs arr.Vec[T], key func(T) K) arr.Vec[T] {
	keyed := arr.Map(xs, func(x T) arr.Pair[K, T] { return arr.Pair[K, T]{First: key(x), Second: x} })
	_, sorted := arr.Unzip(arr.SortFunc(keyed, func(a, b arr.Pair[K, T]) int { return cmp.Compare(b.First, a.First) }))
	return sorted
}

// Quantile returns the element that so many eighths of xs come before, or zero if there is none.
func Quantile[T integer | ~float32 | ~float64](xs arr.Vec[T], eighths int) T {
	return arr.Nth(NonEmpty(xs), xs.Len()*eighths/8)
}
