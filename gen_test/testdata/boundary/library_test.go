package boundary

import (
	"slices"
	"testing"

	"github.com/gpugen/gpugen/suites/check"
)

func TestVariables(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	total, err := Sum32(ctx, []float32{1, 2, 0.5})
	check.OK(t, err)
	check.Same(t, total, 3.5)

	average, err := Mean(ctx, []float32{1, 2})
	check.OK(t, err)
	check.Same(t, average, 1.5)

	sorted, err := Sorted(ctx, noise(300, 0))
	check.OK(t, err)
	check.Equal(t, sorted, slices.Sorted(slices.Values(noise(300, 0))))

	sample := upload(t, s, SampleInt32Host{Values: []int32{2, 21}, Weights: []int32{5, 7}})
	quotient, err := Rate(ctx, sample, 1)
	check.OK(t, err)
	check.Same(t, quotient, 3)
	check.Fault(t, errorOf(Rate(ctx, sample, 2)), "kernel rate", "stats.go:14", "index out of range [2]")
}
