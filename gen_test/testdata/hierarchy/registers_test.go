package hierarchy

import (
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func TestRegistersAcrossLoop(t *testing.T) {
	check.Each(t, []int{0, 1, 5}, func(t *testing.T, steps int) {
		xs := check.Table(steps*sumsEach, check.Small[int32])
		got, err := WideSums(t.Context(), xs, steps)
		check.OK(t, err)
		check.Equal(t, got, arr.Force(wideSums(arr.FromSlice(xs), steps)).Dense().Data)
		got, err = ManySums(t.Context(), xs, steps)
		check.OK(t, err)
		check.Equal(t, got, arr.Force(manySums(arr.FromSlice(xs), steps)).Dense().Data)
	})
}
