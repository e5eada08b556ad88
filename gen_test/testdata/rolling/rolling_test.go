package rolling

import (
	"math"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func windows(length, n int) []span {
	return check.Table(max(length-n+1, 0), func(i int) span { return span{int32(i), int32(i + n)} })
}

func TestEachWindowIsFoldedInOrder(t *testing.T) {
	for _, length := range []int{0, 1, 34, 20_011} {
		for _, n := range []int{1, 2, 3, 17, 33, 34, 35, 1000, 10_005, 10_006, 20_011, math.MaxInt} {
			got, err := Spans(t.Context(), windows(length, 1), n)
			check.OK(t, err)
			check.Equal(t, got, windows(length, n))
		}
	}
	for _, n := range []int{0, math.MinInt} {
		_, err := Spans(t.Context(), nil, n)
		check.Fault(t, err, "is not positive")
	}
}

func TestInsideARow(t *testing.T) {
	const rows = 3
	for _, length := range []int{3, 40, 300, 9001} {
		for _, n := range []int{1, 2, 7, 39, 300} {
			m := arr.Dense[arr.Ix2, span]{Shape: arr.Ix2{rows, length}, Data: slices.Repeat(windows(length, 1), rows)}
			got, err := RowSpans(t.Context(), m, n)
			check.OK(t, err)
			check.Equal(t, got.Data, slices.Repeat(windows(length, n), rows))
		}
	}
}

func TestAWindowForEachRow(t *testing.T) {
	const rows, length = 70, 66
	data := check.Table(rows*length, func(i int) int16 { return int16(check.Noise(i) % 300) })
	got, err := LeastPeaks(t.Context(), arr.Dense[arr.Ix2, int16]{Shape: arr.Ix2{rows, length}, Data: data})
	check.OK(t, err)
	check.Equal(t, got, check.Table(rows, func(i int) int16 {
		least, peak := int16(1000), func(j int) int16 { return slices.Max(data[i*length+j:][:1+i]) }
		for j := 0; j+i+3 <= length; j++ {
			least = min(least, peak(j)+peak(j+1)+peak(j+2))
		}
		return least
	}))
}

// A difference of running sums would lose every window after an outlier.
func TestSumsAreAccurateAndRepeatable(t *testing.T) {
	lengths := []int{5, 1000, 50_000}
	if !testing.Short() {
		lengths = append(lengths, 400_000)
	}
	for _, n := range lengths {
		xs := slices.Repeat([]float32{0.1}, 2*n+n/2)
		xs[0], xs[1] = float32(math.NaN()), 1e30
		got, err := Sums(t.Context(), xs, n)
		check.OK(t, err)
		check.Same(t, math.IsNaN(float64(got[0])), true)
		check.Same(t, got[1], 1e30)
		for i, sum := range got[2:] {
			if want := float64(n) * float64(xs[2]); !(math.Abs(float64(sum)-want) <= 1e-5*want) {
				t.Fatalf("window %d of %d elements has the sum %v, want %v", i+2, n, sum, want)
			}
		}
		again, err := Sums(t.Context(), xs, n)
		check.OK(t, err)
		check.Equal(t, again[1:], got[1:])
	}
}
