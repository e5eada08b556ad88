package arr

import "slices"

// Sort sorts xs as cmp.Compare orders it: NaN comes first, and the two zeros are equal. It is stable.
func Sort[T ordered](xs Vec[T]) Vec[T] { return SortBy(xs, identity[T]) }

// SortBy sorts xs by key. It is stable.
//
// A key is an integer, a float or a bool, or a struct or an array of these. Keys compare field by field as
// cmp.Compare does, with false first. So all NaNs are one key, which comes first, and both zeros are one.
func SortBy[T any, K comparable](xs Vec[T], key func(T) K) Vec[T] {
	return ranked(xs, key, false, 0, xs.Len())
}

// SortSeg applies [SortBy] to each segment, which is as for [FoldSeg]. It returns the elements that the segments cover.
func SortSeg[N integer, T any, K comparable](xs Vec[T], offsets Vec[N], key func(T) K) Vec[T] {
	s := segmentsOf(offsets, xs.Len())
	start, width := s.span()
	if nested() {
		placed := delay(width, func(j int) Pair[int, T] { return Pair[int, T]{s.find(start + j), xs.get(start + j)} })
		_, sorted := Unzip(SortBy(placed, func(p Pair[int, T]) Pair[int, K] { return Pair[int, K]{p.First, key(p.Second)} }))
		return sorted
	}
	start, width = onHost(start), onHost(width)
	return sortSegments(view(xs, start, 1, width), s.inEveryRow(1, start, width), key)
}

// TopK returns the k elements with the greatest keys, the greatest first, and the earlier of equals first.
// It clamps k to the length and to 0. Keys are as for [SortBy], so a NaN is the least.
func TopK[T any, K comparable](xs Vec[T], k int, key func(T) K) Vec[T] {
	return ranked(xs, key, true, 0, min(max(k, 0), xs.Len()))
}

// Nth returns Sort(xs).At(n), without sorting.
func Nth[T ordered](xs Vec[T], n int) T {
	requireInside(n, xs.Len())
	return ranked(xs, identity[T], false, n, 1).get(0)
}

// The generator implements the rest of this file by itself.

// SortFunc sorts xs by cmp, which is as for [slices.SortFunc]. It is stable. If cmp is not a consistent
// order, the result still holds every element, in an order that may differ between devices.
func SortFunc[T any](xs Vec[T], cmp func(a, b T) int) Vec[T] {
	data := xs.Dense().Data
	slices.SortStableFunc(data, cmp)
	return FromSlice(data)
}

// ranked returns count elements of the sorted xs, starting at from, which it trusts to exist. Either from is 0, or count is 1.
func ranked[T any, K comparable](xs Vec[T], key func(T) K, greatestFirst bool, from, count int) Vec[T] {
	keyed, fields, sign := withKeys(xs, key), keyFieldsOf[K](), 1
	if greatestFirst {
		sign = -1
	}
	sortKeyed(keyed, fields, sign)
	return withoutKeys(keyed[from : from+count])
}

// sortSegments sorts segments that cover xs. With no segments, the one offset must not be read.
func sortSegments[T any, K comparable](xs Vec[T], offsets Vec[int], key func(T) K) Vec[T] {
	keyed, fields := withKeys(xs, key), keyFieldsOf[K]()
	for k := range offsets.Len() - 1 {
		sortKeyed(keyed[offsets.get(k):offsets.get(k+1)], fields, 1)
	}
	return withoutKeys(keyed)
}

func withKeys[T any, K comparable](xs Vec[T], key func(T) K) []Pair[K, T] {
	return Map(xs, func(x T) Pair[K, T] { return Pair[K, T]{key(x), x} }).Dense().Data
}

func sortKeyed[T any, K comparable](keyed []Pair[K, T], fields []keyField, sign int) {
	slices.SortStableFunc(keyed, func(a, b Pair[K, T]) int { return sign * compareKeys(fields, &a.First, &b.First) })
}

func withoutKeys[T any, K comparable](keyed []Pair[K, T]) Vec[T] {
	return Map(FromSlice(keyed), func(p Pair[K, T]) T { return p.Second })
}
