// Package layouts has kernels that read along other axes than they store or fold.
package layouts

import "github.com/gpugen/gpugen/rt/arr"

type (
	vec    = arr.Vec[int32]
	mat    = arr.Mat[int32]
	tensor = arr.Pull[arr.Ix4, int32]
)

// permuted returns x with its axes in the given order.
func permuted(x tensor, order [4]int) tensor {
	shape := arr.IndexOf[arr.Ix4](func(axis int) int { return x.Shape()[order[axis]] })
	return arr.Backpermute(x, shape, func(to arr.Ix4) (from arr.Ix4) {
		for axis, i := range to {
			from[order[axis]] = i
		}
		return from
	})
}

func twice(x tensor) tensor { return arr.Map(x, func(x int32) int32 { return 2 * x }) }

//gpugen:kernel
func order0213(x tensor) tensor { return twice(permuted(x, [4]int{0, 2, 1, 3})) }

//gpugen:kernel
func order0231(x tensor) tensor { return twice(permuted(x, [4]int{0, 2, 3, 1})) }

//gpugen:kernel
func order0312(x tensor) tensor { return twice(permuted(x, [4]int{0, 3, 1, 2})) }

//gpugen:kernel
func order3210(x tensor) tensor { return twice(permuted(x, [4]int{3, 2, 1, 0})) }

// sumLastTwo sums over the two axes that come last in the given order.
func sumLastTwo(x tensor, order [4]int) mat {
	p := permuted(x, order)
	s := p.Shape()
	return arr.FoldInner(arr.Reshape(p, arr.Ix3{s[0], s[1], s[2] * s[3]}), 0, arr.Add)
}

//gpugen:kernel
func sum0132(x tensor) mat { return sumLastTwo(x, [4]int{0, 1, 3, 2}) }

//gpugen:kernel
func sum0213(x tensor) mat { return sumLastTwo(x, [4]int{0, 2, 1, 3}) }

//gpugen:kernel
func sum3102(x tensor) mat { return sumLastTwo(x, [4]int{3, 1, 0, 2}) }

// sum1302 is written as a nest.
//
//gpugen:kernel
func sum1302(x tensor) mat {
	s := x.Shape()
	return arr.Generate(arr.Ix2{s[1], s[3]}, func(kept arr.Ix2) int32 {
		return arr.Fold(arr.Generate(arr.Ix2{s[0], s[2]}, func(i arr.Ix2) int32 { return x.At(arr.Ix4{i[0], kept[0], i[1], kept[1]}) }), 0, arr.Add)
	})
}

//gpugen:kernel
func plusTranspose(a, b mat) mat {
	return arr.ZipWith(a, arr.Transpose(b), func(x, y int32) int32 { return x + 3*y })
}

//gpugen:kernel
func scaleAndShift(m mat, scales vec, shifts arr.Vec[int8]) mat {
	return arr.MapIndexed(m, func(i arr.Ix2, x int32) int32 { return x*scales.At(i[0]) + int32(shifts.At(i[1])) })
}

//gpugen:kernel
func centreScaleAndShift(m mat, scales, shifts vec) mat {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row vec) vec {
		total := arr.Sum(row)
		return arr.ZipWith3(row, scales, shifts, func(x, scale, shift int32) int32 { return (x-total)*scale + shift })
	}))
}

// mirroredCrop takes the columns from one up to another, last first.
//
//gpugen:kernel
func mirroredCrop(m mat, from, to int) mat {
	return arr.Generate(arr.Ix2{m.Shape()[0], to - from}, func(i arr.Ix2) int32 { return m.At(arr.Ix2{i[0], to - 1 - i[1]}) })
}

//gpugen:kernel
func narrowProduct(m arr.Mat[int16], xs vec) vec {
	return arr.Map(arr.Rows(m), func(row arr.Vec[int16]) int32 {
		return arr.Fold(arr.ZipWith(row, xs, func(w int16, x int32) int32 { return int32(w) * x }), 0, arr.Add)
	})
}
