package arr

// ScanL scans each innermost row from the left. A row of n elements gives n+1 results:
// seed, op(seed, x0), and so on up to the total.
func ScanL[I Index, T any](xs Pull[I, T], seed T, op func(T, T) T) Pull[I, T] {
	return scanFull(xs, fromLeft, seed, op)
}

// ScanR scans each innermost row from the right. A row of n elements gives n+1 results:
// the total, and so on down to op(last, seed) and seed.
func ScanR[I Index, T any](xs Pull[I, T], seed T, op func(T, T) T) Pull[I, T] {
	return scanFull(xs, fromRight, seed, op)
}

// ScanL1 scans each innermost row from the left. Result j combines the elements up to and including j.
func ScanL1[I Index, T any](xs Pull[I, T], op func(T, T) T) Pull[I, T] {
	return scanInclusive(xs, fromLeft, op)
}

// ScanR1 scans each innermost row from the right. Result j combines the elements from j on.
func ScanR1[I Index, T any](xs Pull[I, T], op func(T, T) T) Pull[I, T] {
	return scanInclusive(xs, fromRight, op)
}

// ScanLTotal returns the results of [ScanL] with the last one, the total, apart.
func ScanLTotal[T any](xs Vec[T], seed T, op func(T, T) T) (Vec[T], T) {
	scanned, totals := scanApart(xs, 1, fromLeft, seed, op)
	return scanned, totals.get(0)
}

// ScanRTotal returns the results of [ScanR] with the first one, the total, apart.
func ScanRTotal[T any](xs Vec[T], seed T, op func(T, T) T) (Vec[T], T) {
	scanned, totals := scanApart(xs, 1, fromRight, seed, op)
	return scanned, totals.get(0)
}

// ScanLTotalInner applies [ScanLTotal] to each innermost row.
func ScanLTotalInner[I Above[O], O Index, T any](xs Pull[I, T], seed T, op func(T, T) T) (Pull[I, T], Pull[O, T]) {
	return scanApart(xs, xs.Shape().Outer(), fromLeft, seed, op)
}

// ScanRTotalInner applies [ScanRTotal] to each innermost row.
func ScanRTotalInner[I Above[O], O Index, T any](xs Pull[I, T], seed T, op func(T, T) T) (Pull[I, T], Pull[O, T]) {
	return scanApart(xs, xs.Shape().Outer(), fromRight, seed, op)
}

type direction bool

const (
	fromLeft  direction = false
	fromRight direction = true
)

// A scanForm says which results a scan gives. The generator knows the values.
type scanForm int

const (
	inclusive   scanForm = iota
	totalApart           // exclusive, with each row's total in a second array
	totalWithin          // exclusive, with each row's total as one more element
)

func scanInclusive[I Index, T any](xs Pull[I, T], from direction, op func(T, T) T) Pull[I, T] {
	if nested() && Rank[I]() > 1 {
		// A row's fold meets every element and operand that its scan does, in linear time.
		if flat, n := Flatten(xs), innermost(xs.Shape()); n > 0 {
			eagerFaults(delay(rowCount(xs.Shape()), func(row int) T { return Fold1(view(flat, row*n, 1, n), op) }))
		}
		return delay(xs.Shape(), func(i I) T {
			if from == fromRight {
				return Fold1(Drop(rowAt(xs, i), innermost(i)), op)
			}
			return Fold1(Take(rowAt(xs, i), innermost(i)+1), op)
		})
	}
	var unused T
	scanned, _ := scanRows(xs, rowCount(xs.Shape()), from, inclusive, unused, op)
	return scanned
}

func scanFull[I Index, T any](xs Pull[I, T], from direction, seed T, op func(T, T) T) Pull[I, T] {
	if !nested() {
		scanned, _ := scanRows(xs, rowCount(xs.Shape()), from, totalWithin, seed, op)
		return scanned
	}
	noteSeed(xs, from, seed, op)
	unseeded, n := scanInclusive(xs, from, op), innermost(xs.Shape())
	return delay(withInnermost(xs.Shape(), n+1), func(i I) T {
		switch j := innermost(i); {
		case from == fromLeft && j > 0:
			return op(seed, unseeded.get(withInnermost(i, j-1)))
		case from == fromRight && j < n:
			return op(unseeded.get(i), seed)
		}
		return seed
	})
}

func scanApart[I, O Index, T any](xs Pull[I, T], rows O, from direction, seed T, op func(T, T) T) (Pull[I, T], Pull[O, T]) {
	if !nested() {
		return scanRows(xs, rows, from, totalApart, seed, op)
	}
	return splitTotals(scanFull(xs, from, seed, op), rows, from)
}

func splitTotals[I, O Index, T any](full Pull[I, T], rows O, from direction) (Pull[I, T], Pull[O, T]) {
	n := innermost(full.Shape()) - 1
	first, total := 0, n
	if from == fromRight {
		first, total = 1, 0
	}
	scanned := delay(withInnermost(full.Shape(), n), func(i I) T { return full.get(withInnermost(i, innermost(i)+first)) })
	return scanned, delay(rows, func(o O) T { return full.get(withInnermost(rowStart[I](o), total)) })
}
