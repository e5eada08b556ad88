package layouts

import (
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func TestColumnsInGroupsThatDoNotComeOutEven(t *testing.T) {
	for _, shape := range []arr.Ix2{{700, 1}, {700, 50}, {333, 131}, {700, 0}} {
		m, weights := check.Array(shape, check.Small[int32]), check.Array(arr.Ix2{(shape[1] + 2) / 3, shape[0]}, func(k int) int32 { return int32(k % 11) })
		got, err := GroupedColumns(t.Context(), m, weights)
		check.OK(t, err)
		check.Equal(t, got, groupedColumns(m.Pull(), weights.Pull()).Dense().Data)
	}
}
