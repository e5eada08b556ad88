package arr

// Row returns row i of m.
func Row[T any](m Mat[T], i int) Vec[T] {
	requireOnAxis(i, m.Shape(), 0)
	return rowAt(m, Ix2{i, 0})
}

// Col returns column j of m.
func Col[T any](m Mat[T], j int) Vec[T] {
	requireOnAxis(j, m.Shape(), 1)
	return delay(m.Shape()[0], func(i int) T { return m.get(Ix2{i, j}) })
}

// Cols returns the columns of m.
func Cols[T any](m Mat[T]) Vec[Vec[T]] { return Rows(Transpose(m)) }

// Plane returns the matrix at index i of the outermost axis of c.
func Plane[T any](c Cube[T], i int) Mat[T] {
	shape := c.Shape()
	requireOnAxis(i, shape, 0)
	return delay(Ix2{shape[1], shape[2]}, func(j Ix2) T { return c.get(Ix3{i, j[0], j[1]}) })
}

// Slice returns the block of xs that starts at index from and ends before index to.
// As in Go's xs[from:to], each axis needs 0 <= from <= to <= length.
func Slice[I Index, T any](xs Pull[I, T], from, to I) Pull[I, T] {
	shape := IndexOf[I](func(k int) int { return sliceLength(from, to, xs.Shape(), k) })
	if Rank[I]() == 1 {
		return rename[Pull[I, T]](view(rename[Vec[T]](xs), Axis(from, 0), 1, Axis(shape, 0)))
	}
	return delay(shape, func(i I) T {
		return xs.get(IndexOf[I](func(k int) int { return Axis(from, k) + Axis(i, k) }))
	})
}

func sliceLength[I Index](from, to, shape I, axis int) int {
	low, high, length := Axis(from, axis), Axis(to, axis), Axis(shape, axis)
	require := func(holds bool) {
		if holds {
			return
		}
		if Rank[I]() == 1 {
			fail("slice bounds out of range [%d:%d] with length %d", low, high, length)
		}
		fail("slice bounds out of range [%d:%d] with length %d on axis %d", low, high, length, axis)
	}
	// Each check compares one index with a fixed bound, which lets the generator lift it out of a loop.
	require(uint(high) < uint(length+1))
	require(uint(low) < uint(length+1))
	require(high-low >= 0)
	return max(high-low, 0)
}

// Chain returns the elements of xs and then those of ys.
func Chain[T any](xs, ys Vec[T]) Vec[T] {
	length := xs.Len() + ys.Len()
	if length < 0 {
		fail("array too large: %d plus %d elements overflows int", xs.Len(), ys.Len())
	}
	return delay(max(length, 0), func(i int) T {
		if i < xs.Len() {
			return xs.get(i)
		}
		return ys.get(i - xs.Len())
	})
}

// Windows returns each run of n adjacent elements of xs, which overlap: window i is Slice(xs, i, i+n).
// The length n must be positive. If it exceeds that of xs, there are no windows.
func Windows[T any](xs Vec[T], n int) Vec[Vec[T]] {
	return delay(windowCount(xs.Len(), n), func(i int) Vec[T] { return view(xs, i, 1, max(n, 1)) })
}

func windowCount(length, n int) int {
	if n < 1 {
		fail("window length %d is not positive", n)
	}
	return max(length-n+1, 0)
}
