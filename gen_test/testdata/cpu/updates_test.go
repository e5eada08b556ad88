package cpu

import (
	"slices"
	"testing"

	"github.com/gpugen/gpugen/suites/check"
)

// places has stretches of neighbours, and single slots far apart.
func places(n, slots int) []int {
	return check.Table(n, func(i int) int {
		if i%1000 < 500 {
			return (int(check.Noise(i/1000)%uint64(slots)) + i%1000) % slots
		}
		return int(check.Noise(i) % uint64(slots))
	})
}

func TestSharedScatterKeepsTheLastUpdate(t *testing.T) {
	onCores(t, func(t *testing.T) {
		for _, slots := range []int{100, long / 4} {
			at, xs, want := places(2*long, slots), check.Table(2*long, func(i int) int32 { return int32(i) }), slices.Repeat([]int32{-1}, slots)
			for i, slot := range at {
				want[slot] = xs[i]
			}
			got, err := Overwrite(t.Context(), slots, at, xs)
			check.OK(t, err)
			check.Equal(t, got, want)
			at[long] = slots
			_, err = Overwrite(t.Context(), slots, at, xs)
			check.Fault(t, err, "sharing.go")
		}
	})
}

func TestSumsIntoTablesOfEverySize(t *testing.T) {
	onCores(t, func(t *testing.T) {
		for _, slots := range []int{1, 1000, long / 5, 2 * long} {
			for _, n := range []int{0, 100, 3000, 2 * long} {
				table, at, xs := check.Table(slots, digit[float32]), places(n, slots), check.Table(n, digit[float32])
				want := slices.Clone(table)
				for i, slot := range at {
					if slot%11 != 3 {
						want[slot] += xs[i]
					}
				}
				got, err := AddTo(t.Context(), table, at, xs)
				check.OK(t, err)
				check.Equal(t, got, want)
			}
		}
	})
}

func TestLongSumIntoALargeTableIsAccurate(t *testing.T) {
	onCores(t, func(t *testing.T) {
		got, err := AddTo(t.Context(), make([]float32, long), slices.Repeat([]int{5}, long), slices.Repeat([]float32{0.1}, long))
		check.OK(t, err)
		check.Near(t, got[5], 0.1*long, 1e-5)
	})
}
