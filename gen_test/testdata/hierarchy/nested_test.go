package hierarchy

import (
	"math"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
	"github.com/gpugen/gpugen/suites/check"
)

// shapeFromRows is the shape that arr.FromRows gives.
func shapeFromRows(rows, columns int) arr.Ix2 {
	if rows == 0 {
		return arr.Ix2{}
	}
	return arr.Ix2{rows, columns}
}

func testSoftmax(t *testing.T, shape arr.Ix2) {
	// Without its peak taken off, a row's weights would overflow.
	m := check.Array(shape, func(k int) float32 { return 200 + check.Small[float32](k)/8 })
	got, err := SoftmaxRows(t.Context(), m)
	check.OK(t, err)
	check.Same(t, got.Shape, shapeFromRows(shape[0], shape[1]))
	check.Near(t, got.Data, check.PerRow(m.Data, shape[0], func(row []float32) []float32 {
		var total float64
		for _, x := range row {
			total += math.Exp(float64(x))
		}
		return check.Table(len(row), func(j int) float32 { return float32(math.Exp(float64(row[j])) / total) })
	}), 1e-4)
}

func testComposeRows(t *testing.T, shape arr.Ix2) {
	m := check.Array(shape, algebra.AffineAt)
	got, err := ComposeRows(t.Context(), m)
	check.OK(t, err)
	check.Dense(t, got, shapeFromRows(shape[0], shape[1]+1), check.PerRow(m.Data, shape[0], func(row []affine) []affine {
		return check.ScanRight(row, check.FoldLeft(row, algebra.Seed(), algebra.Then), algebra.Then)
	}))
}

func testRowRanges(t *testing.T, shape arr.Ix2) {
	m := check.Array(shape, func(k int) int32 { return int32(check.Noise(k) >> 40) })
	got, err := RowRanges(t.Context(), m)
	if shape[0] > 0 && shape[1] == 0 {
		check.Fault(t, err, check.Line(t, sources, "empty row"), "no elements")
		return
	}
	check.OK(t, err)
	check.Equal(t, got, check.PerRow(m.Data, shape[0], func(row []int32) []int32 { return []int32{slices.Max(row) - slices.Min(row)} }))
}

func TestRowSoftmax(t *testing.T)        { check.Each(t, check.RowShapes(), testSoftmax) }
func TestNestedFoldAndScan(t *testing.T) { check.Each(t, check.RowShapes(), testComposeRows) }
func TestNestedFolds(t *testing.T)       { check.Each(t, check.RowShapes(), testRowRanges) }

func TestNestVersions(t *testing.T) {
	const never = math.MaxInt32
	check.Versions(t, []check.Sizes{
		{"thread_rows": 0},                                                              // a thread a row
		{"thread_length": 0, "thread_rows": never},                                      // a warp a row, or a block if the row is long
		{"thread_length": 0, "thread_rows": never, "warp_length": 0},                    // a block a row
		{"thread_length": 0, "thread_rows": never, "warp_length": 0, "block_length": 0}, // whole-array passes
	}, func(t *testing.T) {
		shapes := []arr.Ix2{{0, 3}, {3, 0}, {5, 1}, {37, 3}, {19, 33}, {3, 512}, {2, 3001}}
		check.Each(t, shapes, testSoftmax)
		check.Each(t, shapes, testComposeRows)
		check.Each(t, shapes, testRowRanges)
		testKMeansStep(t, [3]int{70, 5, 37})
		testMatrixProducts(t, [3]int{5, 37, 7})
	})
}

func TestIrregularInnerFold(t *testing.T) {
	xs := check.Table(300, algebra.AffineAt)
	lengths := check.Table(1000, func(i int) int { return int(check.Noise(i) % 301) })
	totals := check.ScanLeft(xs, algebra.Seed(), algebra.Then)
	got, err := Prefixes(t.Context(), xs, lengths)
	check.OK(t, err)
	check.Equal(t, got, check.Table(len(lengths), func(i int) affine { return totals[lengths[i]] }))
}

func nearestByLoop(centres, point []float32) (best int) {
	least := float32(math.Inf(1))
	for c := range len(centres) / len(point) {
		var distance float32
		for d, x := range point {
			gap := x - centres[c*len(point)+d]
			distance += gap * gap
		}
		if distance < least {
			best, least = c, distance
		}
	}
	return best
}

func testKMeansStep(t *testing.T, sizes [3]int) {
	n, k, dims := sizes[0], sizes[1], sizes[2]
	points := check.Array(arr.Ix2{n, dims}, check.Small[float32])
	centres := check.Array(arr.Ix2{k, dims}, func(i int) float32 { return check.Small[float32](-i - 2) })
	wantMembers := check.PerRow(points.Data, n, func(point []float32) []int { return []int{nearestByLoop(centres.Data, point)} })

	moved, members, err := KMeansStep(t.Context(), points, centres)
	check.OK(t, err)
	check.Equal(t, members, wantMembers)
	check.Dense(t, moved, centres.Shape, check.Table(k*dims, func(i int) float32 {
		var sum, count float32
		for p, member := range wantMembers {
			if member == i/dims {
				sum, count = sum+points.Data[p*dims+i%dims], count+1
			}
		}
		if count == 0 {
			return centres.Data[i]
		}
		return sum / count
	}))
}

func TestKMeansStep(t *testing.T) {
	check.Each(t, [][3]int{{0, 2, 2}, {1, 1, 1}, {3001, 5, 2}, {200, 40, 3}, {50, 3, 300}}, testKMeansStep)
}

func TestTilesOfRowsThatFoldTheSameElements(t *testing.T) {
	check.MustLaunch(t, "common", "merge")
	check.Versions(t, []check.Sizes{{"tile_rows": 0, "tile_length": 0, "parts": 1}, {"tile_rows": 0, "tile_length": 0, "parts": 2}, {"tile_rows": math.MaxInt32}}, func(t *testing.T) {
		check.Each(t, [][2]int{{0, 5}, {3, 0}, {1, 1}, {8, 32}, {9, 129}, {70, 161}, {13, 1000}}, func(t *testing.T, sizes [2]int) {
			xs := check.Table(sizes[0], func(i int) int32 { return 2 + 2*int32(check.Noise(i)%50) })
			ys := check.Table(sizes[1], func(j int) int32 { return 1 + 2*int32(check.Noise(-j)%50) })
			score := func(x int32) int32 {
				return check.FoldLeft(ys, 7, func(total, y int32) int32 { return total + 1000/x*1000/(x-y) }) - x
			}
			each, most, err := Closeness(t.Context(), xs, ys)
			check.OK(t, err)
			check.Equal(t, each, check.Table(len(xs), func(i int) int32 { return score(xs[i]) }))
			check.Same(t, most, check.FoldLeft(xs, math.MinInt32, func(most, x int32) int32 { return max(most, score(x+2)) }))

			if len(xs) > 0 && len(ys) > 0 {
				for mark, x := range map[string]int32{"zero x": 0, "equal": ys[len(ys)-1]} {
					xs[len(xs)-1] = x
					_, _, err = Closeness(t.Context(), xs, ys)
					check.Fault(t, err, check.Line(t, sources, mark), "divide by zero")
				}
			}
		})
	})
}

func TestInverseRootsKeepSubnormals(t *testing.T) {
	check.Versions(t, []check.Sizes{{"tile_rows": 0, "tile_length": 0}, {"thread_rows": 0}}, func(t *testing.T) {
		xs := check.Table(301, func(i int) float32 { return float32(i) / 8 })
		check.Each(t, []float32{0.01, 0x1p-125, 0x1p-127, 0x1p-140}, func(t *testing.T, softening float32) {
			got, err := Potentials(t.Context(), xs, softening)
			check.OK(t, err)
			check.Near(t, got, check.Table(len(xs), func(i int) (total float32) {
				for _, y := range xs {
					total += float32(1 / math.Hypot(float64(xs[i]-y), math.Sqrt(float64(softening))))
				}
				return total
			}), 1e-4)
		})
	})
}
