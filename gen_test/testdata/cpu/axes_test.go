package cpu

import (
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

// productByHand takes elements by their row or column and their depth.
func productByHand[T int32 | float32 | float64](rows, cols, depth int, left, right func(side, k int) T) []T {
	return check.Table(rows*cols, func(at int) (sum T) {
		for k := range depth {
			sum += left(at/cols, k) * right(at%cols, k)
		}
		return sum
	})
}

func alongRows[T any](m arr.Dense[arr.Ix2, T]) func(side, k int) T {
	return func(side, k int) T { return m.Data[side*m.Shape[1]+k] }
}

func alongColumns[T any](m arr.Dense[arr.Ix2, T]) func(side, k int) T {
	return func(side, k int) T { return m.Data[k*m.Shape[1]+side] }
}

func digit[T int32 | float32 | float64](i int) T { return T(check.Noise(i)%7) - 3 }

// The shapes end inside patches, panels, tiles, slabs, runs and pieces, and some are too small to pack.
func TestProductsOfEveryShape(t *testing.T) {
	onCores(t, func(t *testing.T) {
		check.Each(t, [][3]int{{0, 5, 5}, {9, 9, 0}, {3, 2, 40}, {1, 67, 5}, {13, 33, 257}, {397, 45, 19}, {7, 531, 40}, {9, 10, 9001}}, func(t *testing.T, s [3]int) {
			rows, cols, depth := s[0], s[1], s[2]
			a, b, w := check.Array(arr.Ix2{rows, depth}, digit[float32]), check.Array(arr.Ix2{depth, cols}, digit[float32]), check.Array(arr.Ix2{cols, depth}, digit[float32])
			got, err := Matmul(t.Context(), a, b)
			check.OK(t, err)
			check.Equal(t, got.Data, productByHand(rows, cols, depth, alongRows(a), alongColumns(b)))

			bias, want := check.Table(cols, digit[float32]), productByHand(rows, cols, depth, alongRows(a), alongRows(w))
			for at := range want {
				want[at] += bias[at%cols]
			}
			got, err = Linear(t.Context(), a, w, bias)
			check.OK(t, err)
			check.Equal(t, got.Data, want)

			wide := check.Array(b.Shape, digit[float64])
			squared, err := Gram(t.Context(), wide)
			check.OK(t, err)
			check.Equal(t, squared.Data, productByHand(cols, cols, depth, alongColumns(wide), alongColumns(wide)))

			x, y := check.Array(a.Shape, digit[int32]), check.Array(b.Shape, digit[int32])
			counts, err := CountProduct(t.Context(), x, y)
			check.OK(t, err)
			check.Equal(t, counts.Data, productByHand(rows, cols, depth, alongRows(x), alongColumns(y)))
		})
	})
}

var columnShapes = []arr.Ix2{{0, 3}, {3, 0}, {1, 1}, {31, 32}, {256, 33}, {257, 2100}, {130, 1025}, {long / 3, 3}, {2, long / 2}}

func TestRowsAndColumnsOfEveryShape(t *testing.T) {
	onCores(t, func(t *testing.T) {
		check.Each(t, columnShapes, func(t *testing.T, shape arr.Ix2) {
			rows, cols, m := shape[0], shape[1], check.Array(shape, digit[float32])
			x, y := check.Array(arr.Ix2{1, cols}, digit[float32]), check.Array(arr.Ix2{1, rows}, digit[float32])
			got, err := Matvec(t.Context(), m, x.Data)
			check.OK(t, err)
			check.Equal(t, got, productByHand(rows, 1, cols, alongRows(m), alongRows(x)))
			got, err = Vecmat(t.Context(), m, y.Data)
			check.OK(t, err)
			check.Equal(t, got, productByHand(cols, 1, rows, alongColumns(m), alongRows(y)))
			got, err = ColumnSums(t.Context(), m)
			check.OK(t, err)
			check.Equal(t, got, productByHand(cols, 1, rows, alongColumns(m), func(int, int) float32 { return 1 }))

			turned, err := Transposed(t.Context(), m)
			check.OK(t, err)
			check.Equal(t, turned.Data, check.Table(rows*cols, func(k int) float32 { return m.Data[k%rows*cols+k/rows] }))

			wide := check.Array(shape, digit[float64])
			shifted := func(row, k int) float64 { return wide.Data[row*cols+k] - 1 }
			squares, err := Spreads(t.Context(), wide)
			check.OK(t, err)
			check.Equal(t, squares, productByHand(rows, 1, cols, func(row, k int) float64 { return shifted(row, k) * shifted(row, k) }, func(int, int) float64 { return 1 }))

			running, err := RunningColumnSums(t.Context(), m)
			check.OK(t, err)
			for k := cols; k < len(m.Data); k++ {
				m.Data[k] += m.Data[k-cols]
			}
			check.Equal(t, running.Data, m.Data)
		})
	})
}

func TestColumnsKeepOrderAndSeed(t *testing.T) {
	onCores(t, func(t *testing.T) {
		check.Each(t, columnShapes, func(t *testing.T, shape arr.Ix2) {
			rows, cols := shape[0], shape[1]
			m := check.Array(shape, func(k int) int32 { return int32(3*k + 1 - min(k%701, 1)) })
			want, totals := make([]int32, rows*cols), make([]int32, cols)
			for j := range cols {
				totals[j] = 7
				for i := range rows {
					want[j*rows+i], totals[j] = totals[j], latest(totals[j], m.Data[i*cols+j])
				}
			}
			folded, err := LatestOfColumns(t.Context(), m)
			check.OK(t, err)
			check.Equal(t, folded, totals)
			got, last, err := ScanColumns(t.Context(), m)
			check.OK(t, err)
			check.Equal(t, got.Data, want)
			check.Equal(t, last, totals)
		})
	})
}

func TestColumnsAndProductsDoNotDependOnTheNumberOfCores(t *testing.T) {
	var first [][]float32
	onCores(t, func(t *testing.T) {
		var all [][]float32
		for _, shape := range []arr.Ix2{{long / 5, 5}, {700, 600}} {
			m := check.Array(shape, signed)
			sums, err := ColumnSums(t.Context(), m)
			check.OK(t, err)
			running, err := RunningColumnSums(t.Context(), m)
			check.OK(t, err)
			product, err := Matmul(t.Context(), check.Array(arr.Ix2{120, shape[0]}, signed), m)
			check.OK(t, err)
			all = append(all, sums, running.Data, product.Data)
		}
		if first == nil {
			first = all
		}
		for i := range all {
			check.Equal(t, all[i], first[i])
		}
	})
}

// Only a product with many results takes so deep a sum in one piece.
func TestDeepProductWithManyResults(t *testing.T) {
	needCPU(t)
	const rows, cols, depth = 260, 255, 8500
	a, b := check.Array(arr.Ix2{rows, depth}, func(k int) float32 { return float32(k/depth%5 + k%depth%2) }), check.Array(arr.Ix2{depth, cols}, func(k int) float32 { return float32(k % cols % 7) })
	got, err := Matmul(t.Context(), a, b)
	check.OK(t, err)
	check.Equal(t, got.Data, check.Table(rows*cols, func(k int) float32 { return float32((k/cols%5*depth + depth/2) * (k % cols % 7)) }))
}
