package operators

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

// Refused: where table.At(
// Refused: arr.Map(xs, amount)
//
//gpugen:kernel
func sumAt(table, ids ints) int {
	return arr.Fold(ids, 0, func(sum, id int) int { return sum + table.At(id) })
}

// Refused: not associative
//
//gpugen:kernel
func sumAtComputed(xs, ids ints) int {
	table := arr.Compute(arr.Map(xs, func(x int) int { return 3 * x }))
	return arr.Fold(ids, 0, func(sum, id int) int { return sum + table.At(id) })
}

// Refused: arr.Flatten(next).At(
//
//gpugen:kernel
func automatonByTable(next arr.Mat[int], symbols ints) int {
	return arr.Fold(symbols, 0, func(state, c int) int { return next.At(arr.Ix2{state, c}) })
}

//gpugen:kernel
func argMinByIndex(xs floats) int {
	return arr.Fold1(arr.Iota(xs.Len()), func(i, j int) int {
		if xs.At(j) < xs.At(i) {
			return j
		}
		return i
	})
}

//gpugen:kernel
func argMinOfRowSums(m arr.Mat[float32]) int {
	sums := arr.FoldInner(m, 0, arr.Add)
	return arr.Fold(arr.Iota(sums.Len()), -1, func(i, j int) int {
		if i < 0 || j >= 0 && sums.At(j) < sums.At(i) {
			return j
		}
		return i
	})
}

//gpugen:kernel
func nearestTo(xs floats, target float32) float32 {
	return arr.Fold1(xs, func(a, b float32) float32 {
		if f32.Abs(b-target) < f32.Abs(a-target) {
			return b
		}
		return a
	})
}

//gpugen:kernel
func sumWithOffset(xs ints, offset int) int {
	return arr.Fold1(xs, func(a, b int) int { return a + b + offset })
}

type radix struct{ digits [2]int }

// Refused: where r.digits[1] is 2
//
//gpugen:kernel
func horner(xs ints, r radix) int {
	return arr.Fold(xs, 0, func(a, b int) int { return a*r.digits[1] + b })
}

//gpugen:kernel
func hornerOfOne(xs ints, base int) int {
	if base != 1 {
		panic("the base must be 1")
	}
	return arr.Fold(xs, 0, func(a, b int) int { return a*base + b })
}

// Refused: where mode is -7
//
//gpugen:kernel
func oneWrongMode(xs ints, mode int) int {
	return arr.Fold(xs, 0, func(a, b int) int {
		if mode == -7 {
			return a - b
		}
		return a + b
	})
}

//gpugen:kernel
func eitherExtreme(xs ints, least bool) int {
	op := arr.Max[int]
	if least {
		op = arr.Min[int]
	}
	return arr.Fold1(xs, op)
}

// The factor is 1 in the first iteration only.
//
// Refused: not associative
//
//gpugen:kernel
func factorOfLoop(xs ints, rounds int) (total int) {
	for factor := 1; factor <= rounds; factor++ {
		total += arr.Fold(xs, 0, func(a, b int) int { return factor*a + b })
	}
	return total
}

// Refused: not associative
//
//gpugen:kernel
func factorOfRow(m arr.Mat[int]) ints {
	return arr.MapIndexed(arr.Rows(m), func(i int, row ints) int { return arr.Fold(row, 0, func(a, b int) int { return (i+1)*a + b }) })
}
