package moves

import (
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
	"github.com/gpugen/gpugen/suites/check"
)

// transposed swaps the axes of each rows by columns matrix in data.
func transposed[T any](data []T, rows, columns int) []T {
	return check.Table(len(data), func(k int) T {
		within := k % (rows * columns)
		return data[k-within+within%rows*columns+within/rows]
	})
}

func testTranspose(t *testing.T, shape arr.Ix2) {
	m := check.Array(shape, func(k int) float32 { return float32(k) })
	got, err := Transpose(t.Context(), m)
	check.OK(t, err)
	check.Dense(t, got, arr.Ix2{shape[1], shape[0]}, transposed(m.Data, shape[0], shape[1]))
}

func TestTranspose(t *testing.T) {
	check.MustLaunch(t, "tiles")
	check.Each(t, slices.Concat(check.RowShapes(), []arr.Ix2{{64, 64}, {128, 192}, {check.Long() / 997, 997}}), testTranspose)
	check.Versions(t, []check.Sizes{{"items": 1}, {"items": 5}}, func(t *testing.T) {
		check.Each(t, []arr.Ix2{{3, 1025}, {300, 70}}, testTranspose)
	})
}

func TestTransposeOfABatch(t *testing.T) {
	check.Each(t, []arr.Ix3{{0, 2, 3}, {1, 1, 1}, {301, 2, 3}, {3, 33, 65}, {2, 128, 16}}, func(t *testing.T, shape arr.Ix3) {
		batch, rows, columns := shape[0], shape[1], shape[2]
		structs := check.Array(shape, algebra.MixedAt)
		got, err := TransposeStructs(t.Context(), structs)
		check.OK(t, err)
		check.Dense(t, got, arr.Ix3{batch, columns, rows}, transposed(structs.Data, rows, columns))

		bytes := check.Array(arr.Ix4{2, batch, rows, columns}, func(k int) uint8 { return uint8(check.Noise(k)) })
		moved := transposed(bytes.Data, rows, columns)
		fused, err := TransposeBytes(t.Context(), bytes)
		check.OK(t, err)
		check.Dense(t, fused, arr.Ix4{2, batch, columns, rows}, check.Table(len(moved), func(k int) uint16 {
			return uint16(k%rows<<8) | uint16(^moved[k])
		}))
	})
}
