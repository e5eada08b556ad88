package hierarchy

import (
	"math"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
	"github.com/gpugen/gpugen/suites/check"
)

var onChip = []check.Sizes{
	{"thread_length": 0, "thread_rows": math.MaxInt32},
	{"thread_length": 0, "thread_rows": math.MaxInt32, "short_row": 0},
	{"thread_length": 0, "thread_rows": math.MaxInt32, "warp_length": 0, "block_length": 2001},
	{"thread_length": 0, "thread_rows": math.MaxInt32, "warp_length": 0, "kept_row": 0, "stretch_threads": 64},
}

func TestRowsOnChipKeepTheirOrder(t *testing.T) {
	check.MustLaunch(t, "short", "subwarps", "blocks", "stretches")
	check.Versions(t, onChip, func(t *testing.T) {
		check.Each(t, []arr.Ix2{{70, 1}, {70, 6}, {33, 9}, {9, 64}, {5, 255}, {3, 258}, {2, 1999}}, func(t *testing.T, shape arr.Ix2) {
			m := check.Array(shape, algebra.AffineAt)
			got, err := AppendTotals(t.Context(), m)
			check.OK(t, err)
			check.Dense(t, got, shape, check.PerRow(m.Data, shape[0], func(row []affine) []affine {
				total := check.FoldLeft(row, algebra.Seed(), algebra.Then)
				return check.Table(len(row), func(j int) affine { return algebra.Then(row[j], total) })
			}))
		})
	})
}

func TestRowsOnChipAtAnyAddressAndWithFaults(t *testing.T) {
	const rows = 37
	table := check.Table(100, func(i int) int32 { return int32(i*i - 50) })
	check.Versions(t, onChip, func(t *testing.T) {
		check.Each(t, []int{2, 16, 48, 53, 640, 1101, 2052}, func(t *testing.T, width int) {
			xs := check.Table(rows*width, func(k int) int8 { return int8(1 + check.Noise(k)%100) })
			want := check.PerRow(xs, rows, func(row []int8) []int32 {
				scale, least := 1000/int32(slices.Max(row)), slices.Min(row)
				return check.Table(width, func(j int) int32 { return scale * table[row[j]-least] })
			})
			s := check.Stream(t)
			for _, skew := range []int{0, 3} {
				got, err := RescaleOn(t.Context(), s, check.View(t, s, xs, skew), width, check.Upload(t, s, table))
				check.OK(t, err)
				check.Equal(t, check.Download(t, got), want)
			}

			_, err := Rescale(t.Context(), xs, width, table[:1])
			check.Fault(t, err, check.Line(t, sources, "table"), "with length 1")
			clear(xs[20*width : 21*width])
			_, err = Rescale(t.Context(), xs, width, table)
			check.Fault(t, err, check.Line(t, sources, "flat row"), "divide by zero")
		})
	})
}

func TestALoopOverPacksStartsAndStopsAnywhere(t *testing.T) {
	limits := check.Table(90, func(i int) int { return int(check.Noise(i) % 60000) })
	check.Each(t, []int{0, 3, 4, 16, 67, 80}, func(t *testing.T, n int) {
		xs := check.Table(n, func(j int) uint8 { return uint8(check.Noise(j)) })
		ys := check.Table(n+2, func(j int) int32 { return int32(j % 13) })
		got, err := FirstAbove(t.Context(), limits, xs, ys)
		check.OK(t, err)
		check.Equal(t, got, check.Table(len(limits), func(start int) int {
			total := 0
			for j := start; j < n; j++ {
				if total += int(xs[j]) * int(ys[j]); total > limits[start] {
					return j
				}
			}
			return -total
		}))
	})
}

func TestMorePiecesThanBlocks(t *testing.T) {
	check.Versions(t, []check.Sizes{{"blocks": 1}, {"blocks": 3}}, func(t *testing.T) {
		xs := check.Table(7*treePiece, check.Small[int32])
		got, err := TreeSums(t.Context(), xs)
		check.OK(t, err)
		check.Equal(t, got, check.PerRow(xs, 7, func(piece []int32) []int32 { return []int32{check.FoldLeft(piece, 0, arr.Add)} }))
	})
}
