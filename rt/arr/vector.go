package arr

// First returns the first element of xs, which must not be empty.
func First[T any](xs Vec[T]) T { return xs.At(0) }

// Last returns the last element of xs, which must not be empty.
func Last[T any](xs Vec[T]) T { return xs.At(xs.Len() - 1) }

// Reverse returns the elements of xs from last to first.
func Reverse[T any](xs Vec[T]) Vec[T] { return view(xs, xs.Len()-1, -1, xs.Len()) }

// Take returns the first n elements of xs. It clamps n to the length and to 0.
func Take[T any](xs Vec[T], n int) Vec[T] { return view(xs, 0, 1, min(max(n, 0), xs.Len())) }

// Drop returns what [Take] leaves.
func Drop[T any](xs Vec[T], n int) Vec[T] {
	start := min(max(n, 0), xs.Len())
	return view(xs, start, 1, max(xs.Len()-start, 0))
}

// SplitAt returns Take(xs, n) and Drop(xs, n).
func SplitAt[T any](xs Vec[T], n int) (Vec[T], Vec[T]) { return Take(xs, n), Drop(xs, n) }

// Halve splits xs in the middle. If the length is odd, the second half is the longer.
func Halve[T any](xs Vec[T]) (Vec[T], Vec[T]) { return SplitAt(xs, xs.Len()/2) }

// EveryNth returns the elements at offset, offset+n, offset+2n and so on.
// The step n must be positive, and offset must not be negative.
func EveryNth[T any](xs Vec[T], n, offset int) Vec[T] {
	requirePositive(n)
	if offset < 0 {
		fail("negative offset %d", offset)
	}
	return view(xs, offset, n, ceilDiv(max(xs.Len()-offset, 0), n))
}

func ceilDiv(a, b int) int { return max(a/b+min(a%b, 1), 0) }

// Evens returns the elements at 0, 2, 4 and so on.
func Evens[T any](xs Vec[T]) Vec[T] { return EveryNth(xs, 2, 0) }

// Odds returns the elements at 1, 3, 5 and so on.
func Odds[T any](xs Vec[T]) Vec[T] { return EveryNth(xs, 2, 1) }

// EvenOdds returns Evens(xs) and Odds(xs).
func EvenOdds[T any](xs Vec[T]) (Vec[T], Vec[T]) { return Evens(xs), Odds(xs) }

// Pairs pairs each even element with the next. A last element with no partner is left out.
func Pairs[T any](xs Vec[T]) Vec[Pair[T, T]] {
	return Zip(view(xs, 0, 2, xs.Len()/2), view(xs, 1, 2, xs.Len()/2))
}

// Unpairs lists the two halves of each pair in turn.
func Unpairs[T any](xs Vec[Pair[T, T]]) Vec[T] {
	return delay(product(xs.Len(), 2), func(i int) T {
		pair := xs.get(i / 2)
		if i%2 == 0 {
			return pair.First
		}
		return pair.Second
	})
}

// PadTo appends fill to xs until its length is a multiple of multiple.
func PadTo[T any](xs Vec[T], multiple int, fill T) Vec[T] {
	requirePositive(multiple)
	return delay(product(ceilDiv(xs.Len(), multiple), multiple), func(i int) T {
		if i < xs.Len() {
			return xs.get(i)
		}
		return fill
	})
}

// SplitUp cuts xs into pieces of n adjacent elements. The length must be a multiple of n.
func SplitUp[T any](xs Vec[T], n int) Vec[Vec[T]] {
	return delay(pieceCount(xs.Len(), n), func(i int) Vec[T] { return view(xs, i*n, 1, max(n, 0)) })
}

// Coalesce cuts xs into pieces of n strided elements: of p pieces, piece i holds the elements at
// i, i+p, i+2p and so on. Neighbouring threads that take one piece each then read neighbouring
// elements. The length must be a multiple of n.
func Coalesce[T any](xs Vec[T], n int) Vec[Vec[T]] {
	count := pieceCount(xs.Len(), n)
	return delay(count, func(i int) Vec[T] { return view(xs, i, count, max(n, 0)) })
}

func pieceCount(length, n int) int {
	requirePositive(n)
	if length%n != 0 {
		fail("cannot cut %d elements into pieces of %d", length, n)
	}
	return max(length/n, 0)
}

// BinSplit cuts xs into 2^depth equal pieces, applies f to each and joins the results.
// The results have one length, which must not depend on a piece's index or data.
func BinSplit[A, B any](xs Vec[A], depth int, f func(Vec[A]) Vec[B]) Vec[B] {
	if depth < 0 || depth > 62 {
		fail("depth %d is not between 0 and 62", depth)
	}
	count := 1 << depth
	if xs.Len()%count != 0 {
		fail("cannot cut %d elements into %d equal pieces", xs.Len(), count)
	}
	n := xs.Len() >> depth
	piece := func(i int) Vec[B] { return f(view(xs, i*n, 1, n)) }
	length := pieceLength[Thread](count, func(i int) int { return piece(i).Len() })
	shape := Ix2{count, length}
	return delay(product(count, length), func(k int) B {
		i := unflatten(k, shape)
		result := piece(i[0])
		requireLength(result.Len(), length, i[0])
		return result.get(i[1])
	})
}
