package arr

// Backpermute returns the array of the given shape whose element at j is xs.At(from(j)).
func Backpermute[I, J Index, T any](xs Pull[I, T], shape J, from func(J) I) Pull[J, T] {
	site := callSite()
	return Generate(shape, func(j J) T {
		i := from(j)
		blame(site, func() { requireInside(i, xs.Shape()) })
		return xs.get(i)
	})
}

// Transform returns the array of the given shape whose element at j is f(xs.At(from(j))).
func Transform[I, J Index, A, B any](xs Pull[I, A], shape J, from func(J) I, f func(A) B) Pull[J, B] {
	return Map(Backpermute(xs, shape, from), f)
}

// Reshape gives the elements of xs, in row-major order, another shape of the same size.
func Reshape[I, J Index, T any](xs Pull[I, T], shape J) Pull[J, T] {
	valid := validShape(shape)
	if size(valid) != xs.Len() {
		fail("cannot reshape %d elements to a shape of %d", xs.Len(), size(valid))
	}
	return reshape(xs, valid)
}

func reshape[I, J Index, T any](xs Pull[I, T], shape J) Pull[J, T] {
	return delay(shape, func(j J) T { return xs.get(unflatten(flatten(j, shape), xs.Shape())) })
}

// Flatten returns the elements of xs in row-major order.
func Flatten[I Index, T any](xs Pull[I, T]) Vec[T] { return reshape(xs, xs.Len()) }

// Transpose swaps the two innermost axes.
func Transpose[I Ix2 | Ix3 | Ix4, T any](xs Pull[I, T]) Pull[I, T] {
	return delay(swapInner(xs.Shape()), func(i I) T { return xs.get(swapInner(i)) })
}

func swapInner[I Index](i I) I {
	last := Rank[I]() - 1
	return IndexOf[I](func(k int) int {
		switch k {
		case last:
			return Axis(i, last-1)
		case last - 1:
			return Axis(i, last)
		}
		return Axis(i, k)
	})
}

// Rows returns the rows of m.
func Rows[T any](m Mat[T]) Vec[Vec[T]] {
	return delay(m.Shape()[0], func(i int) Vec[T] { return rowAt(m, Ix2{i, 0}) })
}

// rowAt returns the innermost row that holds index i.
func rowAt[I Index, T any](xs Pull[I, T], i I) Vec[T] {
	return delay(innermost(xs.Shape()), func(j int) T { return xs.get(withInnermost(i, j)) })
}

// FromRows stores rows as a matrix. All rows have one length, which must not depend on a row's
// index or data. With no rows, the shape is 0 by 0.
func FromRows[T any](rows Vec[Vec[T]]) Mat[T] {
	count := rows.Len()
	length := pieceLength[Thread](count, func(i int) int { return rows.get(i).Len() })
	shape := Ix2{count, length}
	if count == 0 {
		shape[1] = 0
	}
	if nested() {
		eagerFaults(delay(count, func(i int) int { return eagerFaults(rows.get(i)).Len() }))
		return delay(shape, func(i Ix2) T { return rows.get(i[0]).get(i[1]) })
	}
	return storeRows(shape, product(count, length), length, func(i int) Vec[T] {
		row := rows.get(i)
		requireLength(row.Len(), length, i)
		return row
	})
}

func requireLength(got, want, piece int) {
	if got != want {
		fail("piece %d has %d elements, but piece 0 has %d", piece, got, want)
	}
}
