package arr

// Fold combines seed and then all elements of xs, in row-major order, with the associative op.
func Fold[I Index, T any](xs Pull[I, T], seed T, op func(T, T) T) T {
	return foldAll(xs, seeded(seed, op))
}

// Fold1 combines all elements of xs, which must not be empty, in row-major order.
func Fold1[I Index, T any](xs Pull[I, T], op func(T, T) T) T {
	return foldAll(xs, seedless(op))
}

// FoldInner folds each innermost row of xs, starting each from seed.
func FoldInner[I Above[O], O Index, T any](xs Pull[I, T], seed T, op func(T, T) T) Pull[O, T] {
	return foldInner(xs, xs.Shape().Outer(), seeded(seed, op))
}

// Fold1Inner folds each innermost row of xs. A row must not be empty.
func Fold1Inner[I Above[O], O Index, T any](xs Pull[I, T], op func(T, T) T) Pull[O, T] {
	return foldInner(xs, xs.Shape().Outer(), seedless(op))
}

// Accumulate folds xs into a value of another type. It cuts xs into runs, feeds each run's
// elements through step, starting from zero, and merges the runs' results in order. So zero must
// be neutral for merge, and step(a, x) must equal merge(a, step(zero, x)).
func Accumulate[I Index, T, A any](xs Pull[I, T], zero A, step func(A, T) A, merge func(A, A) A) A {
	return foldAll(xs, accumulator(zero, step, merge))
}

// AccumulateInner applies [Accumulate] to each innermost row of xs.
func AccumulateInner[I Above[O], O Index, T, A any](xs Pull[I, T], zero A, step func(A, T) A, merge func(A, A) A) Pull[O, A] {
	return foldInner(xs, xs.Shape().Outer(), accumulator(zero, step, merge))
}

// A reducer folds elements of type T into an A. The generator reads its fields by position.
type reducer[T, A any] struct {
	lift   func(T) A
	step   func(A, T) A
	merge  func(A, A) A
	finish func(A) A
	// empty is the result for no elements. If it returns, stepping on from it gives any other result.
	empty func() A
}

func identity[T any](x T) T { return x }

func seeded[T any](seed T, op func(T, T) T) reducer[T, T] {
	return reducer[T, T]{identity[T], op, op, func(total T) T { return op(seed, total) }, func() T { return seed }}
}

func seedless[T any](op func(T, T) T) reducer[T, T] {
	return reducer[T, T]{identity[T], op, op, identity[T], func() (none T) {
		fail("fold of no elements without a seed")
		return none
	}}
}

func accumulator[T, A any](zero A, step func(A, T) A, merge func(A, A) A) reducer[T, A] {
	return reducer[T, A]{func(x T) A { return step(zero, x) }, step, merge, identity[A], func() A { return zero }}
}

func foldAll[I Index, T, A any](xs Pull[I, T], r reducer[T, A]) A {
	return foldRows(xs, 1, xs.Len(), r).get(0)
}

func foldInner[I, O Index, T, A any](xs Pull[I, T], shape O, r reducer[T, A]) Pull[O, A] {
	if nested() {
		return eagerFaults(delay(shape, func(o O) A { return foldAll(rowAt(xs, rowStart[I](o)), r) }))
	}
	return foldRows(xs, shape, innermost(xs.Shape()), r)
}

// rowStart returns the first index of the row at o.
func rowStart[I, O Index](o O) I {
	return IndexOf[I](func(k int) int {
		if k < Rank[O]() {
			return Axis(o, k)
		}
		return 0
	})
}
