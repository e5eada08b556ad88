package arr

import "math"

// FoldSeg folds segments of each innermost row, starting each from seed. Segment k runs from
// offsets[k] up to offsets[k+1] and may be empty. Offsets need not start at 0 or reach the end of
// the row, but they must not decrease or pass it. No offsets at all mean no segments.
func FoldSeg[I Index, N integer, T any](xs Pull[I, T], offsets Vec[N], seed T, op func(T, T) T) Pull[I, T] {
	return foldSeg(xs, offsets, seeded(seed, op))
}

// Fold1Seg is [FoldSeg] without a seed. A segment must not be empty.
func Fold1Seg[I Index, N integer, T any](xs Pull[I, T], offsets Vec[N], op func(T, T) T) Pull[I, T] {
	return foldSeg(xs, offsets, seedless(op))
}

// ScanSeg applies [ScanL1] to each segment, which is as for [FoldSeg]. Each row of the result
// holds only the elements that the segments cover.
func ScanSeg[I Index, N integer, T any](xs Pull[I, T], offsets Vec[N], op func(T, T) T) Pull[I, T] {
	s := segmentsOf(offsets, innermost(xs.Shape()))
	start, width := s.span()
	if nested() {
		// A segment's fold meets every element and operand that its scan does, in linear time.
		eagerFaults(delay(withInnermost(xs.Shape(), s.count), func(i I) (none T) {
			if segment := segmentAt(xs, s, i); segment.Len() > 0 {
				return Fold1(segment, op)
			}
			return none
		}))
		return delay(withInnermost(xs.Shape(), width), func(i I) T {
			j := start + innermost(i)
			from := s.offsets.get(s.find(j))
			return Fold1(view(rowAt(xs, i), from, 1, j+1-from), op)
		})
	}
	start, width = onHost(start), onHost(width)
	return scanSegments(columns(xs, start, width), s.inEveryRow(rowCount(xs.Shape()), start, width), op)
}

// OffsetsOf turns n segment lengths into n+1 offsets, starting at 0.
// A length must not be negative, and their sum must fit in N.
func OffsetsOf[N integer](lengths Vec[N]) Vec[N] {
	return Compute(Map(runningTotals(lengths), func(offset int) N {
		if int(N(offset)) != offset || offset == math.MaxInt { // the sum may have saturated
			fail("segment offset %d overflows the type of the lengths", offset)
		}
		return N(offset)
	}))
}

func runningTotals[N integer](lengths Vec[N]) Vec[int] {
	return ScanL(Map(lengths, func(length N) int {
		if int(length) < 0 {
			fail("negative length %d", int(length))
		}
		return int(length)
	}), 0, saturatingAdd)
}

// saturatingAdd keeps a sum of lengths from wrapping round to a size that looks valid.
func saturatingAdd(a, b int) int { return int(min(uint(a)+uint(b), math.MaxInt)) }

// segments are offsets that are known to be in order and inside their row.
type segments struct {
	offsets Vec[int]
	count   int
}

func segmentsOf[N integer](raw Vec[N], rowLength int) segments {
	offsets := Map(raw, func(offset N) int { return int(offset) })
	check := func(k int) {
		offset := offsets.get(k)
		if uint(offset) > uint(rowLength) {
			fail("segment offset %d at index %d is outside a row of %d", offset, k, rowLength)
		}
		if before := offsets.get(max(k-1, 0)); offset < before {
			fail("segment offsets decrease from %d to %d at index %d", before, offset, k)
		}
	}
	if nested() {
		spread[Thread, Thread](offsets.Len(), check)
	} else {
		spread[Grid, Thread](offsets.Len(), check)
	}
	return segments{offsets, max(offsets.Len()-1, 0)}
}

// span returns the columns that the segments cover.
func (s segments) span() (start, width int) {
	if s.count == 0 {
		return 0, 0
	}
	start = s.offsets.get(0)
	return start, max(s.offsets.get(s.count)-start, 0)
}

// find returns the segment that holds column j.
func (s segments) find(j int) int {
	low, high := 0, s.count
	for high-low > 1 {
		if middle := low + (high-low)/2; s.offsets.get(middle) <= j {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// inEveryRow returns the offsets of all rows' segments in the flattened covered columns.
// With no segments, its one element must not be read.
func (s segments) inEveryRow(rows, start, width int) Vec[int] {
	return delay(product(rows, s.count)+1, func(k int) int {
		if rows == 1 {
			return s.offsets.get(k) - start
		}
		i := unflatten(k, Ix2{rows + 1, s.count})
		return i[0]*width + s.offsets.get(i[1]) - start
	})
}

func columns[I Index, T any](xs Pull[I, T], start, width int) Pull[I, T] {
	return delay(withInnermost(xs.Shape(), width), func(i I) T { return xs.get(withInnermost(i, start+innermost(i))) })
}

// segmentAt returns the segment that the last component of i names, in the row that the others do.
func segmentAt[I Index, T any](xs Pull[I, T], s segments, i I) Vec[T] {
	from, to := s.offsets.get(innermost(i)), s.offsets.get(innermost(i)+1)
	return view(rowAt(xs, i), from, 1, max(to-from, 0))
}

func foldSeg[I Index, N integer, T any](xs Pull[I, T], offsets Vec[N], r reducer[T, T]) Pull[I, T] {
	s := segmentsOf(offsets, innermost(xs.Shape()))
	shape := validShape(withInnermost(xs.Shape(), s.count))
	if nested() {
		return eagerFaults(delay(shape, func(i I) T { return foldAll(segmentAt(xs, s, i), r) }))
	}
	if Rank[I]() == 1 {
		return foldSegments(xs, xs.Len(), s.offsets, shape, r)
	}
	start, width := s.span()
	return foldSegments(columns(xs, start, width), xs.Len(), s.inEveryRow(rowCount(shape), start, width), shape, r)
}
