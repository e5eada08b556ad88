package arr

import (
	"slices"

	"github.com/gpugen/gpugen/internal/plain"
)

// foldRows folds each run of n elements of xs into one element of the result.
func foldRows[I, O Index, T, A any](xs Pull[I, T], shape O, n int, r reducer[T, A]) Pull[O, A] {
	flat, totals := Flatten(xs), plain.Make[A](size(shape))
	for row := range totals {
		totals[row] = r.fold(flat, row*n, row*n+n)
	}
	return Dense[O, A]{shape, totals}.Pull()
}

// foldSegments folds segments of the flattened xs, which has at most bound elements.
func foldSegments[I Index, T any](xs Pull[I, T], bound int, offsets Vec[int], shape I, r reducer[T, T]) Pull[I, T] {
	flat, totals := Take(Flatten(xs), bound), plain.Make[T](size(shape))
	for k := range totals {
		totals[k] = r.fold(flat, offsets.get(k), offsets.get(k+1))
	}
	return Dense[I, T]{shape, totals}.Pull()
}

func (r reducer[T, A]) fold(xs Vec[T], from, to int) A {
	if from == to {
		return r.empty()
	}
	return r.finish(r.pairwise(xs, from, to))
}

// pairwise keeps the rounding error of a long float sum near a GPU's.
func (r reducer[T, A]) pairwise(xs Vec[T], from, to int) A {
	switch to - from {
	case 1:
		return r.lift(xs.get(from))
	case 2:
		return r.step(r.lift(xs.get(from)), xs.get(from+1))
	}
	middle := from + (to-from)/2
	return r.merge(r.pairwise(xs, from, middle), r.pairwise(xs, middle, to))
}

// scanRows scans each innermost row. The totals, of shape rows, are empty unless form is totalApart.
func scanRows[I, O Index, T any](xs Pull[I, T], rows O, from direction, form scanForm, seed T, op func(T, T) T) (Pull[I, T], Pull[O, T]) {
	flat, n, width := Flatten(xs), innermost(xs.shape), innermost(xs.shape)
	if form != inclusive {
		width++
	}
	data := plain.Make[T](product(size(rows), width))
	for start, k := 0, 0; start < len(data); start, k = start+width, k+n {
		row, elements := data[start:start+width], view(flat, k, 1, n)
		combine := op
		if from == fromRight {
			elements, combine = Reverse(elements), func(a, b T) T { return op(b, a) }
		}
		row[0] = seed
		for j := range n {
			row[width-n+j] = elements.get(j)
		}
		scanPairwise(row, 1, combine)
		if from == fromRight {
			slices.Reverse(row)
		}
	}
	scanned := Dense[I, T]{withInnermost(xs.shape, width), data}.Pull()
	if form == totalApart {
		return splitTotals(scanned, rows, from)
	}
	return scanned, Pull[O, T]{}
}

// scanPairwise scans every stride-th element of row in place, with rounding error that grows as log n.
func scanPairwise[T any](row []T, stride int, op func(T, T) T) {
	if 2*stride > len(row) {
		return
	}
	for j := 2*stride - 1; j < len(row); j += 2 * stride {
		row[j] = op(row[j-stride], row[j])
	}
	scanPairwise(row, 2*stride, op)
	for j := 3*stride - 1; j < len(row); j += 2 * stride {
		row[j] = op(row[j-stride], row[j])
	}
}

// scanSegments scans segments that cover the flattened xs.
func scanSegments[I Index, T any](xs Pull[I, T], offsets Vec[int], op func(T, T) T) Pull[I, T] {
	scanned := xs.Dense()
	for k := range offsets.Len() - 1 {
		scanPairwise(scanned.Data[offsets.get(k):offsets.get(k+1)], 1, op)
	}
	return scanned.Pull()
}

// combineInto applies updates, each a flat index or -1 and a value. A nil op overwrites.
func combineInto[I, J Index, T any](defaults Pull[J, T], updates Pull[I, Pair[int, T]], op func(T, T) T) Pull[J, T] {
	result, flat := defaults.Dense(), Flatten(updates)
	if op != nil {
		combineInRuns(result.Data, flat, op)
		return result.Pull()
	}
	for k := range flat.Len() {
		if update := flat.get(k); update.First >= 0 {
			result.Data[update.First] = update.Second
		}
	}
	return result.Pull()
}

// combineInRuns keeps a long float sum accurate. Every so many updates, a slot sets its total aside and
// starts afresh. Those totals are then applied in the same way, so that each meets others of its size.
func combineInRuns[T any](slots []T, updates Vec[Pair[int, T]], op func(T, T) T) {
	const runLength = 64
	arrivals := plain.Make[uint8](len(slots))
	for updates.Len() > 0 {
		var totals []Pair[int, T]
		for k := range updates.Len() {
			update := updates.get(k)
			slot := update.First
			if slot < 0 {
				continue
			}
			if arrivals[slot]++; arrivals[slot]%runLength == 0 {
				totals = plain.Append(totals, Pair[int, T]{slot, slots[slot]})
				slots[slot] = update.Second
			} else {
				slots[slot] = op(slots[slot], update.Second)
			}
		}
		updates = FromSlice(totals)
	}
}

// partition leaves its second result empty unless both is set.
func partition[I Index, T any](xs Pull[I, T], keep func(T) bool, both bool) (Vec[T], Vec[T]) {
	var yes, no []T
	flat := Flatten(xs)
	for k := range flat.Len() {
		if x := flat.get(k); keep(x) {
			yes = plain.Append(yes, x)
		} else if both {
			no = plain.Append(no, x)
		}
	}
	return FromSlice(yes), FromSlice(no)
}

// expand stores element(i, j) at offsets[i]+j. The last offset is total.
func expand[T any](offsets Vec[int], total int, element func(i, j int) T) Vec[T] {
	data := plain.Make[T](total)[:0]
	for i := range offsets.Len() - 1 {
		for j := range offsets.get(i+1) - offsets.get(i) {
			data = append(data, element(i, j))
		}
	}
	return FromSlice(data)
}

// stencil stores anywhere(i) for each index of xs. Where every offset that interior taps is inside
// xs, interior gives the same value faster; only the generator can tell where that is.
func stencil[I Index, T, U any](xs Pull[I, T], anywhere func(I) U, interior func(i I, tap func(offset I) T) U) Pull[I, U] {
	return Compute(delay(xs.shape, anywhere))
}

// storeRows stores total elements, in rows of the given length.
func storeRows[T any](shape Ix2, total, length int, row func(i int) Vec[T]) Mat[T] {
	data := plain.Make[T](total)[:0]
	for i := range shape[0] {
		elements := row(i)
		for j := range length {
			data = append(data, elements.get(j))
		}
	}
	return Dense[Ix2, T]{shape, data}.Pull()
}

// store runs write at level L, which puts each of n elements once.
func store[L Level, T any](n int, write func(put func(i int, x T))) Vec[T] {
	data, written := plain.Make[T](n), plain.Make[bool](n)
	write(func(i int, x T) {
		if written[i] {
			fail("push array writes index %d twice", i)
		}
		data[i], written[i] = x, true
	})
	return FromSlice(data)
}
