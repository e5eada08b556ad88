package arr

// Rolling folds each of [Windows] of n elements with the associative op, in time that does not grow with n.
// It never subtracts, so an element, even a huge one or a NaN, affects only the windows that hold it.
func Rolling[T any](xs Vec[T], n int, op func(T, T) T) Vec[T] {
	// Up to here, a loop over each window costs less than the scans' trips to memory.
	const short = 16
	count, block := windowCount(xs.Len(), n), max(n, 1)
	if isProved(n <= short) {
		noteFold(xs, n, seedless(op))
		return Compute(delay(count, func(i int) T {
			total := xs.get(i)
			for j := 1; j < n; j++ {
				total = op(total, xs.get(i+j))
			}
			return total
		}))
	}

	// This is the method of van Herk, Gil and Werman. Cut into blocks of n, xs has each window
	// as the end of one block and the start of the next, so one scan from each side gives them all.
	ends, starts := scanBlocks(xs, block, count, op)
	return Compute(delay(count, func(i int) T {
		end, start := ends.get(i), starts.get(i)
		if i%block == 0 {
			return end
		}
		return op(end, start)
	}))
}

// scanBlocks returns, for each of count windows, the fold of its part in the block of its first element
// and in that of its last. The operator meets only elements that share a window.
func scanBlocks[T any](xs Vec[T], n, count int, op func(T, T) T) (ends, starts Vec[T]) {
	blocks, lasts := ceilDiv(count, n), view(xs, n-1, 1, count)
	if !nested() {
		offsets := delay(blocks+2, func(k int) int { return min(max((k-1)*n+1, 0), count) })
		ends = Flatten(ScanR1(reshape(xs, Ix2{blocks, n}), op))
		return ends, scanSegments(lasts, offsets, op)
	}
	// Inside a row function, only the scan of a whole vector takes linear time.
	noteFold(xs, n, seedless(op))
	r := runs[T]{op}
	backwards := ScanR1(delay(max(blocks*n, 0), func(i int) run[T] { return run[T]{xs.get(i), i%n == n-1} }), r.backwards)
	forwards := ScanL1(delay(count, func(i int) run[T] { return run[T]{lasts.get(i), i%n <= 1} }), r.forwards)
	return Map(backwards, r.total), Map(forwards, r.total)
}

// A run is the total of adjacent elements, back to the last one at which a scan starts afresh, if it has one.
type run[T any] struct {
	total  T
	afresh bool
}

// runs has the operators of scans that start afresh.
type runs[T any] struct{ op func(T, T) T }

func (runs[T]) total(r run[T]) T { return r.total }

func (r runs[T]) forwards(a, b run[T]) run[T] {
	if b.afresh {
		return b
	}
	return run[T]{r.op(a.total, b.total), a.afresh}
}

func (r runs[T]) backwards(a, b run[T]) run[T] {
	if a.afresh {
		return a
	}
	return run[T]{r.op(a.total, b.total), b.afresh}
}
