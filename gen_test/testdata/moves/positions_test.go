package moves

import (
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

// Past its short length, a sort moves positions in 64 bits.
func TestSortOfPositions(t *testing.T) {
	check.Each(t, []int{1<<31 - 1, 100}, func(t *testing.T, shortLength int) {
		ctx := rt.WithSize(t.Context(), "*.sort.short_length", shortLength)
		for _, shape := range []arr.Ix2{{0, 3}, {3, 0}, {10, 10}, {101, 77}} {
			xs := check.Table(shape[0]*shape[1], check.Small[float32])
			got, err := Order(ctx, xs)
			check.OK(t, err)
			check.Equal(t, got, order(arr.FromSlice(xs)).Dense().Data)

			m := check.Array(shape, check.Small[int16])
			cells, err := OrderCells(ctx, m)
			check.OK(t, err)
			check.Equal(t, cells, orderCells(m.Pull()).Dense().Data)
		}
	})
}
