package chains

import "github.com/gpugen/gpugen/rt/arr"

type (
	vec = arr.Vec[int32]
	mat = arr.Mat[int32]
)

func sum(xs vec) int32     { return arr.Fold(xs, 0, arr.Add) }
func dot(xs, ys vec) int32 { return sum(arr.ZipWith(xs, ys, arr.Mul)) }
func rowSums(m mat) vec    { return arr.Map(arr.Rows(m), sum) }

func apply(m mat, xs vec) vec {
	return arr.Map(arr.Rows(m), func(row vec) int32 { return dot(row, xs) })
}

func applyByLoop(m mat, xs vec) vec {
	return arr.Generate(m.Shape()[0], func(i int) (total int32) {
		for j := range xs.Len() {
			total += m.At(arr.Ix2{i, j}) * xs.At(j)
		}
		return total
	})
}

func smooth(xs vec) vec {
	return arr.MapIndexed(xs, func(i int, x int32) int32 { return xs.At(max(i-1, 0)) + x + xs.At(min(i+1, xs.Len()-1)) })
}

func slopes(xs vec) vec {
	return arr.Stencil(xs, arr.Clamp, func(w arr.Window[int, int32]) int32 { return w.At(1) - w.At(-1) })
}

func windowSums(xs vec, width int) vec {
	return arr.Generate(xs.Len(), func(i int) int32 { return sum(arr.Take(arr.Drop(xs, i), width)) })
}

func gather(xs, at vec) vec {
	return arr.Map(at, func(i int32) int32 { return xs.At(int(i&0xffff) % xs.Len()) })
}

func ranks(xs vec) vec {
	return arr.Map(xs, func(x int32) int32 { return sum(arr.Map(xs, func(y int32) int32 { return min(max(x-y, 0), 1) })) })
}

func centre(xs vec) vec {
	total := sum(xs)
	return arr.Map(xs, func(x int32) int32 { return x - total })
}

func churn(xs vec, turns int) vec {
	return arr.Map(xs, func(x int32) int32 {
		for range turns {
			x = x*31 + x>>3
		}
		return x
	})
}

func addRepeatedly(xs, ys vec, turns int) vec {
	for range turns {
		xs = arr.Compute(arr.ZipWith(xs, ys, arr.Add))
	}
	return xs
}

func either(first bool, xs, ys vec) vec {
	if first {
		return xs
	}
	return ys
}

func diagonal(m mat) vec {
	return arr.Generate(m.Shape()[0], func(i int) int32 { return m.At(arr.Ix2{i, i}) })
}

func product(a, b mat) mat {
	return arr.Generate(arr.Ix2{a.Shape()[0], b.Shape()[1]}, func(i arr.Ix2) int32 {
		return dot(arr.Rows(a).At(i[0]), arr.Rows(arr.Transpose(b)).At(i[1]))
	})
}

func scale(m mat, rows, columns vec) mat {
	return arr.MapIndexed(m, func(i arr.Ix2, x int32) int32 { return x*rows.At(i[0]) + columns.At(i[1]) })
}

func centreRows(m mat) mat {
	return arr.FromRows(arr.Map(arr.Rows(m), centre))
}
