package arr

// Sum adds all elements of xs. The arithmetic is in T, so widen narrow numbers with [Map] first.
func Sum[I Index, T number](xs Pull[I, T]) T { return Fold(xs, 0, Add) }

// Dot adds the products of the elements at each index. The lengths must be equal.
// It conjugates neither side.
func Dot[T number](xs, ys Vec[T]) T { return Sum(ZipWith(xs, ys, Mul)) }

// MatMul returns the product of two matrices, lazily. Its element at {i, j} is Dot(Row(a, i), Col(b, j)),
// so a must have as many columns as b has rows.
func MatMul[T number](a, b Mat[T]) Mat[T] {
	left, right := a.Shape(), b.Shape()
	if left[1] != right[0] {
		fail("cannot multiply a %d by %d matrix by a %d by %d matrix", left[0], left[1], right[0], right[1])
	}
	return Generate(Ix2{left[0], right[1]}, func(i Ix2) T {
		return Sum(delay(left[1], func(k int) T { return a.get(Ix2{i[0], k}) * b.get(Ix2{k, i[1]}) }))
	})
}

// ArgMin returns the index of the first NaN in xs or, if it has none, of the first of its least elements.
// xs must not be empty.
func ArgMin[T ordered](xs Vec[T]) int { return Fold1(numbered(xs), firstLeast).First }

// ArgMax returns the index of the first NaN in xs or, if it has none, of the first of its greatest elements.
// xs must not be empty.
func ArgMax[T ordered](xs Vec[T]) int { return Fold1(numbered(xs), firstGreatest).First }

func numbered[T any](xs Vec[T]) Vec[Pair[int, T]] {
	return MapIndexed(xs, func(i int, x T) Pair[int, T] { return Pair[int, T]{i, x} })
}

func firstLeast[T ordered](a, b Pair[int, T]) Pair[int, T] {
	if a.Second <= b.Second || isNaN(a.Second) {
		return a
	}
	return b
}

func firstGreatest[T ordered](a, b Pair[int, T]) Pair[int, T] {
	if a.Second >= b.Second || isNaN(a.Second) {
		return a
	}
	return b
}

func isNaN[T ordered](x T) bool { return x != x }
