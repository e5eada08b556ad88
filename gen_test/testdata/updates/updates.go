// Package updates has kernels that change a few elements of large arrays.
package updates

import "github.com/gpugen/gpugen/rt/arr"

type (
	ints = arr.Vec[int32]
	grid = arr.Mat[int32]
)

type span struct {
	Low  int32
	High int64
}

func set[T any](xs arr.Vec[T], i int, x T) arr.Vec[T] { return arr.Update(xs, i, arr.Singleton(x)) }

func row(m grid, i int) grid {
	return arr.Generate(arr.Ix2{1, m.Shape()[1]}, func(at arr.Ix2) int32 { return m.At(arr.Ix2{i, at[1]}) })
}

//gpugen:kernel
func vector(xs ints, at int, part ints) ints { return arr.Update(xs, at, part) }

//gpugen:kernel
func block(xs arr.Cube[span], at arr.Ix3, part arr.Cube[span]) arr.Cube[span] {
	return arr.Update(xs, at, part)
}

// transposed takes its place from device memory.
//
//gpugen:kernel
func transposed(m, part grid) grid {
	return arr.Update(m, arr.Ix2{1, int(m.At(arr.Ix2{0, 0})) & 3}, arr.Transpose(part))
}

// rowSums has a fold in each element of its block, and those folds read the old array.
//
//gpugen:kernel
func rowSums(xs ints, width int) ints {
	return arr.Update(xs, 2, arr.Map(arr.SplitUp(xs, width), func(piece ints) int32 { return arr.Fold(piece, 0, arr.Add) }))
}

//gpugen:kernel
func atFirst(xs, part ints) ints { return arr.Update(xs, int(arr.First(xs)), part) }

//gpugen:kernel
func inRows(m grid, part ints) grid {
	return arr.FromRows(arr.MapIndexed(arr.Rows(m), func(i int, xs ints) ints { return arr.Update(xs, i, part) }))
}

//gpugen:kernel
func both(xs ints) (ints, ints) { return xs, set(xs, 0, -1) }

//gpugen:kernel
func fromOther(xs, ys ints) ints { return arr.Update(xs, 1, arr.Take(ys, ys.Len()-1)) }

//gpugen:kernel
func poke(xs ints, turns int) ints {
	for t := range turns {
		xs = arr.Scatter(xs, arr.Singleton(t), arr.Singleton(int32(t)))
	}
	return xs
}

//gpugen:kernel
func bump(xs ints, turns int) ints {
	for t := range turns {
		xs = arr.Permute(xs, arr.Replicate(3, int32(1)), func(int) (int, bool) { return t / 2, true }, arr.Add)
	}
	return xs
}

// fibonacci reads what the turns before have written.
//
//gpugen:kernel
func fibonacci(xs ints, turns int) ints {
	for t := range turns {
		xs = set(xs, t+2, xs.At(t)+xs.At(t+1))
	}
	return xs
}

// exchange still needs an old element after its first update.
//
//gpugen:kernel
func exchange(xs ints, turns int) ints {
	for t := range turns {
		if a, b := xs.At(t), xs.At(t+1); a > b {
			xs = set(set(xs, t, b), t+1, a)
		}
	}
	return xs
}

// rotate scatters elements of the array over each other. Their number is known only at run time.
//
//gpugen:kernel
func rotate(xs ints, turns int) ints {
	for range turns {
		old := xs
		places := arr.Generate(turns, func(i int) int { return (i + 1) % turns })
		xs = arr.Scatter(old, places, arr.Generate(turns, old.At))
	}
	return xs
}

// swapRows reads a lazy row of the old matrix after its first update.
//
//gpugen:kernel
func swapRows(xs ints, turns int) ints {
	m := arr.Reshape(xs, arr.Ix2{xs.Len() / 64, 64})
	for t := range turns {
		upper, lower := row(m, t), row(m, t+1)
		m = arr.Update(arr.Update(m, arr.Ix2{t, 0}, lower), arr.Ix2{t + 1, 0}, upper)
	}
	return arr.Flatten(m)
}

// sometimes has a parameter or an array of its own after each branch.
//
//gpugen:kernel
func sometimes(xs ints, turns int) ints {
	for bit := range 3 {
		if turns>>bit&1 != 0 {
			xs = set(xs, bit, -1)
		}
	}
	return xs
}

// remember reads the parameter in every turn, so the first must copy it.
//
//gpugen:kernel
func remember(first ints, turns int) ints {
	xs := first
	for t := range turns {
		xs = arr.Update(xs, t+1, arr.Take(arr.Drop(first, t), 2))
	}
	return xs
}

// alternate has two arrays that start as one, and that change places.
//
//gpugen:kernel
func alternate(xs ints, turns int) ints {
	ys := xs
	for t := range turns {
		xs, ys = set(ys, t, xs.At(t)+1), xs
	}
	return set(xs, 0, ys.At(1))
}

//gpugen:kernel
func spans(xs arr.Vec[span], turns int) arr.Vec[span] {
	for t := range turns {
		n := xs.Len()
		places := arr.Generate(300, func(i int) int { return (i/3*7919 + t) % n })
		xs = scatterSpans(xs, places)
	}
	return xs
}

func scatterSpans(xs arr.Vec[span], places arr.Vec[int]) arr.Vec[span] {
	return arr.Scatter(xs, places, arr.Map(places, func(at int) span { return span{int32(at), -int64(at)} }))
}

// decode appends to two caches, and then reads them.
//
//gpugen:kernel
func decode(x ints, keys, values grid, pos int) (ints, grid, grid) {
	at := arr.Generate(x.Len(), func(j int) arr.Ix2 { return arr.Ix2{pos, j} })
	newKeys := arr.Scatter(keys, at, x)
	newValues := arr.Update(values, arr.Ix2{pos, 0}, arr.Reshape(arr.ScanL1(x, arr.Add), arr.Ix2{1, x.Len()}))
	return arr.Generate(x.Len(), func(j int) (total int32) {
		for i := range pos + 1 {
			total += newKeys.At(arr.Ix2{i, j}) * newValues.At(arr.Ix2{i, j})
		}
		return total
	}), newKeys, newValues
}

// tally counts in an array of each thread's own.
//
//gpugen:kernel
func tally(m grid) grid {
	return arr.FromRows(arr.Map(arr.Rows(m), func(xs ints) ints {
		counts := arr.Replicate(40, int32(0))
		for i := range xs.Len() {
			if x := int(xs.At(i)); x >= 0 {
				counts = set(counts, x, counts.At(x)+1)
			}
		}
		return counts
	}))
}

// smear moves overlapping blocks within an array that a block of threads shares.
//
//gpugen:kernel
func smear(xs ints, turns int) arr.Push[arr.Grid, int32] {
	return arr.SplitMap(xs, 128, func(piece ints) arr.Push[arr.Block, int32] {
		for t := range turns {
			piece = arr.Update(piece, t+1, arr.Take(arr.Drop(piece, t), 70))
			piece = arr.Update(piece, 2*t, arr.Take(arr.Reverse(piece), 40))
		}
		return arr.ToPush[arr.Block](piece)
	})
}
