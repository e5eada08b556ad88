package abi

// Rows describes the folds of Count rows, each of Len elements. An element takes about Cost instructions, as for [Call.Share].
type Rows struct {
	Count, Len int64
	// Run is the most elements that generated code takes at once.
	Run, Cost int64
	Uneven    bool
}

// Fold gives sink the total of each row, or calls empty if the rows have no elements. Reduce folds one run of a row.
// The runs' totals are combined in order, as a tree whose shape depends on the shape of the rows alone.
func Fold[T any](c *Call, s Rows, reduce func(row, from, count int64) T, combine func(a, b T) T, sink func(row int64, total T), empty func(row int64)) {
	const manyRows, mostParts, leastPartCost = 256, 4096, 1 << 14
	if s.Len <= 0 {
		eachRow(c, s.Count, s.Cost, s.Uneven, empty)
		return
	}
	f := rowFolder[T]{c, s.Run, reduce, combine}
	size := s.Run * max(partsOf(partsOf(s.Len, s.Run), mostParts), leastPartCost/(s.Run*s.Cost))
	if s.Len <= size || s.Count >= manyRows {
		c.Share(s.Count, costOf(s.Len, s.Cost), s.Uneven, func(lo, hi int64) {
			for row := lo; row < hi; row++ {
				if s.Len <= s.Run {
					sink(row, reduce(row, 0, s.Len))
				} else {
					sink(row, f.fold(row, 0, s.Len))
				}
			}
		})
		return
	}
	parts := partsOf(s.Len, size)
	totals := Make[T](c, int(s.Count*parts))
	eachRow(c, s.Count*parts, costOf(size, s.Cost), s.Uneven, func(t int64) {
		from := t % parts * size
		totals[t] = f.fold(t/parts, from, min(size, s.Len-from))
	})
	eachRow(c, s.Count, costOf(parts, s.Cost), s.Uneven, func(row int64) { sink(row, f.join(totals[row*parts:][:parts])) })
}

func eachRow(c *Call, rows, cost int64, uneven bool, visit func(row int64)) {
	c.Share(rows, cost, uneven, func(lo, hi int64) {
		for row := lo; row < hi; row++ {
			visit(row)
		}
	})
}

type rowFolder[T any] struct {
	c       *Call
	run     int64
	reduce  func(row, from, count int64) T
	combine func(a, b T) T
}

func (f rowFolder[T]) fold(row, from, count int64) T {
	const runsBetweenPolls = 8
	if count <= f.run {
		return f.reduce(row, from, count)
	}
	LeaveIf(count > runsBetweenPolls*f.run && f.c.Stopped())
	half := partsOf(count, f.run) / 2 * f.run
	return f.combine(f.fold(row, from, half), f.fold(row, from+half, count-half))
}

func (f rowFolder[T]) join(totals []T) T {
	if half := len(totals) / 2; half > 0 {
		return f.combine(f.join(totals[:half]), f.join(totals[half:]))
	}
	return totals[0]
}
