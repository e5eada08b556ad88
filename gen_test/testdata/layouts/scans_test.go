package layouts

import (
	"math"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
	"github.com/gpugen/gpugen/suites/check"
)

var scanShapes = slices.Concat(shapes2, []arr.Ix2{{20011, 2}, {700, 70}})

// turned swaps the axes of each rows by columns matrix in data.
func turned[T any](data []T, rows, columns int) []T {
	return check.Table(len(data), func(k int) T {
		within := k % (rows * columns)
		return data[k-within+within%rows*columns+within/rows]
	})
}

// perColumn replaces each column of some matrices by what f makes of it, which has height elements.
func perColumn[T any](data []T, shape arr.Ix3, height int, f func([]T) []T) []T {
	return turned(check.PerRow(turned(data, shape[1], shape[2]), shape[0]*shape[2], f), shape[2], height)
}

func TestScanAlongAMiddleAxis(t *testing.T) {
	check.MustLaunch(t, "axis")
	shapes := []arr.Ix3{{2, 0, 3}, {0, 2, 3}, {1, 1, 1}, {900, 2, 2}, {70, 40, 3}, {3, 301, 67}, {2, 9001, 2}, {1, 3, 5000}, {2, 256, 64}, {1, 700, 1}}
	eachBox(t, shapes, func(t *testing.T, shape arr.Ix3) {
		x := check.Array(shape, algebra.NarrowAt)
		got, err := ScanMiddle(t.Context(), x)
		check.OK(t, err)
		check.Dense(t, got, shape, perColumn(x.Data, shape, shape[1], func(column []algebra.Narrow) []algebra.Narrow {
			return check.ScanLeft(column, 0x100, algebra.Narrow.Then)[1:]
		}))
	})
}

func TestAxesThatComeFromReshaping(t *testing.T) {
	check.MustLaunch(t, "axis", "axes")
	eachBox(t, []arr.Ix3{{2, 0, 3}, {3, 2, 0}, {1, 1, 1}, {70, 40, 3}, {3, 301, 17}}, func(t *testing.T, shape arr.Ix3) {
		x := check.Array(shape, check.Small[int32])
		got, err := ScanPlanes(t.Context(), x)
		check.OK(t, err)
		check.Dense(t, got, shape, scanPlanes(x.Pull()).Dense().Data)
		got, err = CentreMiddle(t.Context(), x.Data, shape)
		check.OK(t, err)
		check.Dense(t, got, shape, centreMiddle(arr.FromSlice(x.Data), shape).Dense().Data)
	})
}

func TestScanOfColumnsFromBelow(t *testing.T) {
	check.MustLaunch(t, "axis")
	eachBox(t, scanShapes, func(t *testing.T, shape arr.Ix2) {
		m := check.Array(shape, algebra.AffineAt)
		got, err := ScanColumnsFromBelow(t.Context(), m)
		check.OK(t, err)
		check.Dense(t, got, arr.Ix2{shape[0] + 1, shape[1]}, perColumn(m.Data, arr.Ix3{1, shape[0], shape[1]}, shape[0]+1,
			func(column []algebra.Affine) []algebra.Affine {
				return check.ScanRight(column, algebra.Seed(), algebra.Then)
			}))
	})
}

func TestScanIntoAnotherOrder(t *testing.T) {
	check.MustLaunch(t, "axis")
	eachBox(t, append(shapes4, arr.Ix4{0, 2, 3, 4}), func(t *testing.T, shape arr.Ix4) {
		x := check.Array(shape, check.Small[int32])
		got, totals, err := ScanOutermost(t.Context(), x)
		check.OK(t, err)
		p, n := reorder(x, [4]int{2, 1, 3, 0}), shape[0]
		part := func(from, to int) []int32 {
			return check.PerRow(p.Data, shape[1]*shape[2]*shape[3], func(row []int32) []int32 { return check.ScanLeft(row, 5, arr.Add)[from:to] })
		}
		check.Dense(t, got, p.Shape, part(0, n))
		check.Dense(t, totals, p.Shape.Outer(), part(n, n+1))
	})
	eachBox(t, scanShapes, func(t *testing.T, shape arr.Ix2) {
		m := check.Array(shape, check.Small[int32])
		got, err := ScanRowsAndTurn(t.Context(), m)
		check.OK(t, err)
		scanned := check.PerRow(m.Data, shape[0], func(row []int32) []int32 {
			sums := check.ScanLeft(row, 0, arr.Add)
			return check.Table(len(row), func(j int) int32 { return sums[j+1] + int32(j) })
		})
		check.Dense(t, got, arr.Ix2{shape[1], shape[0]}, turned(scanned, shape[0], shape[1]))
	})
}

func TestFunctionOfEachColumn(t *testing.T) {
	check.MustLaunch(t, "axes", "axis", "map")
	eachBox(t, scanShapes, func(t *testing.T, shape arr.Ix2) {
		m := check.Array(shape, check.Small[int32])
		got, err := ShareOfColumns(t.Context(), m)
		check.OK(t, err)
		if shape[1] == 0 {
			shape[0] = 0
		}
		check.Dense(t, got, shape, perColumn(m.Data, arr.Ix3{1, shape[0], shape[1]}, shape[0], func(column []int32) []int32 {
			return check.ScanLeft(column, -check.FoldLeft(column, 0, arr.Max), arr.Add)[1:]
		}))
	})
}

func TestRunningSumsOfColumnsAreAccurate(t *testing.T) {
	const term = float32(0.1)
	n := 100_003
	if check.OnGPU() && !testing.Short() {
		n = 10_000_001
	}
	check.Each(t, []arr.Ix2{{n, 3}, {n / 50, 150}}, func(t *testing.T, shape arr.Ix2) {
		got, err := RunningColumnSums(t.Context(), shape, term)
		check.OK(t, err)
		for k, sum := range got.Data {
			if want := float64(k/shape[1]+1) * float64(term); math.Abs(float64(sum)-want) > 1e-5*want {
				t.Fatalf("element %d is %v, want %v", k, sum, want)
			}
		}
	})
}
