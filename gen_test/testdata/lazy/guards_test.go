package lazy

import (
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func TestStoredFoldBehindACheck(t *testing.T) {
	m, weights := check.Array(arr.Ix2{2, 300}, check.Small[int32]), []int32{1, -2, 900}
	// Past 6 elements, some would fault if they were read.
	for _, c := range [][2]int{{0, 0}, {5, 5}, {6, 6}, {7, 6}, {20, 4}} {
		got, err := GroupSums(t.Context(), m, weights, c[0], c[1])
		check.OK(t, err)
		check.Equal(t, got, groupSums(m.Pull(), arr.FromSlice(weights), c[0], c[1]).Dense().Data)
	}
	_, err := GroupSums(t.Context(), m, weights, 7, 7)
	check.Fault(t, err, "index out of range [2]")
}

func TestChecksOfAQuotientAndARemainder(t *testing.T) {
	for n := range 9 {
		for each := range 4 {
			for cycle := range 6 {
				xs, ys := check.Table(each, check.Small[int32]), check.Table(cycle, check.Small[int32])
				got, err := Repeated(t.Context(), xs, ys, n)
				if n > 3*each || min(n, 5) > cycle {
					check.Fault(t, err, "index out of range")
					continue
				}
				check.OK(t, err)
				check.Equal(t, got, check.Table(n, func(i int) int32 { return xs[i/3] + ys[i%5] }))
			}
		}
	}
}
