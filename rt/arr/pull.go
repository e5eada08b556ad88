package arr

// Pull is a lazy array: a shape and a function from index to element.
// The zero Pull is empty.
type Pull[I Index, T any] struct {
	shape   I
	element func(I) T
}

// Vec is a pull array of rank 1.
type Vec[T any] = Pull[int, T]

// Mat is a pull array of rank 2.
type Mat[T any] = Pull[Ix2, T]

// Cube is a pull array of rank 3.
type Cube[T any] = Pull[Ix3, T]

// Shape returns the length of each axis.
func (p Pull[I, T]) Shape() I { return p.shape }

// Len returns the number of elements.
func (p Pull[I, T]) Len() int { return size(p.Shape()) }

// At computes the element at i, which must be inside the shape on every axis.
func (p Pull[I, T]) At(i I) T {
	requireInside(i, p.Shape())
	return p.get(i)
}

// Pair is two values.
type Pair[A, B any] struct {
	First  A
	Second B
}

// Triple is three values.
type Triple[A, B, C any] struct {
	First  A
	Second B
	Third  C
}

// Generate returns the array of the given shape whose element at i is f(i).
func Generate[I Index, T any](shape I, f func(I) T) Pull[I, T] {
	return memoise(validShape(shape), f)
}

// Iota returns 0, 1, ..., n-1.
func Iota(n int) Vec[int] {
	return Generate(n, func(i int) int { return i })
}

// Replicate returns the array of the given shape whose elements are all x.
func Replicate[I Index, T any](shape I, x T) Pull[I, T] {
	return Generate(shape, func(I) T { return x })
}

// Singleton returns the vector that holds x alone.
func Singleton[T any](x T) Vec[T] { return Replicate(1, x) }

// Map applies f to each element.
func Map[I Index, A, B any](xs Pull[I, A], f func(A) B) Pull[I, B] {
	return memoise(xs.Shape(), func(i I) B { return f(xs.get(i)) })
}

// MapIndexed applies f to each index and its element.
func MapIndexed[I Index, A, B any](xs Pull[I, A], f func(I, A) B) Pull[I, B] {
	return memoise(xs.Shape(), func(i I) B { return f(i, xs.get(i)) })
}

// Common cuts both arrays to the extent that they share: on each axis, the lesser of their lengths.
func Common[I Index, A, B any](xs Pull[I, A], ys Pull[I, B]) (Pull[I, A], Pull[I, B]) {
	shape := IndexOf[I](func(k int) int { return min(Axis(xs.Shape(), k), Axis(ys.Shape(), k)) })
	return delay(shape, func(i I) A { return xs.get(i) }), delay(shape, func(i I) B { return ys.get(i) })
}

// ZipWith applies f to the elements at each index. The shapes must be equal; [Common] makes them so.
func ZipWith[I Index, A, B, C any](xs Pull[I, A], ys Pull[I, B], f func(A, B) C) Pull[I, C] {
	return memoise(sameShape(xs.Shape(), ys.Shape()), func(i I) C { return f(xs.get(i), ys.get(i)) })
}

// ZipWith3 applies f to the elements at each index. The three shapes must be equal.
func ZipWith3[I Index, A, B, C, D any](xs Pull[I, A], ys Pull[I, B], zs Pull[I, C], f func(A, B, C) D) Pull[I, D] {
	shape := sameShape(sameShape(xs.Shape(), ys.Shape()), zs.Shape())
	return memoise(shape, func(i I) D { return f(xs.get(i), ys.get(i), zs.get(i)) })
}

// Zip pairs the elements at each index. The shapes must be equal, as in Zip(Common(xs, ys)).
func Zip[I Index, A, B any](xs Pull[I, A], ys Pull[I, B]) Pull[I, Pair[A, B]] {
	return ZipWith(xs, ys, func(a A, b B) Pair[A, B] { return Pair[A, B]{a, b} })
}

// Zip3 groups the elements at each index. The three shapes must be equal.
func Zip3[I Index, A, B, C any](xs Pull[I, A], ys Pull[I, B], zs Pull[I, C]) Pull[I, Triple[A, B, C]] {
	return ZipWith3(xs, ys, zs, func(a A, b B, c C) Triple[A, B, C] { return Triple[A, B, C]{a, b, c} })
}

// Unzip splits an array of pairs into two arrays.
func Unzip[I Index, A, B any](xs Pull[I, Pair[A, B]]) (Pull[I, A], Pull[I, B]) {
	return Map(xs, func(p Pair[A, B]) A { return p.First }), Map(xs, func(p Pair[A, B]) B { return p.Second })
}

// Unzip3 splits an array of triples into three arrays.
func Unzip3[I Index, A, B, C any](xs Pull[I, Triple[A, B, C]]) (Pull[I, A], Pull[I, B], Pull[I, C]) {
	return Map(xs, func(t Triple[A, B, C]) A { return t.First }),
		Map(xs, func(t Triple[A, B, C]) B { return t.Second }),
		Map(xs, func(t Triple[A, B, C]) C { return t.Third })
}

// Compute stores xs, so that each element is computed once and nothing fuses across the call.
// Inside an element function, an array whose length has no static bound stays lazy.
func Compute[I Index, T any](xs Pull[I, T]) Pull[I, T] { return xs.Dense().Pull() }
