package layouts

import (
	"embed"
	"math"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

//go:embed patches.go
var patchSource embed.FS

// patchShapes have lines that are short and long, whole vectors and not, and too few to fill a patch.
var patchShapes = []arr.Ix2{{1, 1}, {700, 1}, {300, 4}, {1100, 3}, {133, 16}, {150, 50}, {9, 256}, {35, 131}, {3, 1024}}

func TestMapsThatComputeWithCoordinates(t *testing.T) {
	check.Each(t, patchShapes, func(t *testing.T, shape arr.Ix2) {
		m := check.Array(shape, check.Small[int32])
		got, err := Rolled(t.Context(), m, 1, -5)
		check.OK(t, err)
		check.Same(t, got, rolled(m.Pull(), 1, -5).Dense())

		labels := check.Table(shape[0], func(i int) int32 { return int32(check.Noise(i) % uint64(shape[1])) })
		marks, err := Marked(t.Context(), labels, shape[1])
		check.OK(t, err)
		check.Same(t, marks, marked(arr.FromSlice(labels), shape[1]).Dense())
	})
}

func TestAFaultInOneColumnOfAPatch(t *testing.T) {
	check.Each(t, []arr.Ix2{{64, 128}, {64, 131}}, func(t *testing.T, shape arr.Ix2) {
		_, err := Rolled(t.Context(), check.Array(shape, check.Small[int32]), 0, shape[1]+1)
		check.Fault(t, err, check.Line(t, patchSource, "rolled"), "[-1]")
	})
}

func TestResamplingWithFewChannelsAndMany(t *testing.T) {
	check.MustLaunch(t, "map", "tiles")
	check.Each(t, []arr.Ix3{{40, 30, 3}, {9, 30, 20}}, func(t *testing.T, shape arr.Ix3) {
		picture := check.Array(shape, check.Small[int32])
		got, err := Stretched(t.Context(), picture, 44)
		check.OK(t, err)
		check.Same(t, got, stretched(picture.Pull(), 44).Dense())
	})
}

func TestWindowsOfAnySize(t *testing.T) {
	x, m := check.Array(arr.Ix3{3, 44, 44}, check.Small[int32]), check.Array(arr.Ix2{121, 97}, check.Small[int32])
	check.Each(t, []arr.Ix2{{1, 1}, {2, 2}, {3, 3}, {2, 3}, {3, 0}, {4, 4}}, func(t *testing.T, window arr.Ix2) {
		hashes, err := HashWindows(t.Context(), x, 21, 20, window[0], window[1])
		check.OK(t, err)
		check.Same(t, hashes, hashWindows(x.Pull(), 21, 20, window[0], window[1]).Dense())

		flat, err := HashFlatWindows(t.Context(), m, window[0], window[1])
		check.OK(t, err)
		check.Same(t, flat, hashFlatWindows(m.Pull(), window[0], window[1]).Dense())

		sums, err := SumWindows(t.Context(), m, window[0])
		check.OK(t, err)
		check.Same(t, sums, sumWindows(m.Pull(), window[0]).Dense())
	})
	_, err := HashWindows(t.Context(), x, 22, 20, 3, 3)
	check.Fault(t, err, check.Line(t, patchSource, "window"), "[44]")
}

func TestTwoLoopsOverAPlaneKeepTheirOrder(t *testing.T) {
	check.MustLaunch(t, "staged")
	check.Each(t, []arr.Ix3{{300, 7, 7}, {5, 33, 40}, {4, 0, 9}, {4, 9, 0}}, func(t *testing.T, shape arr.Ix3) {
		x := check.Array(shape, check.Small[int32])
		got, err := HashPlanes(t.Context(), x)
		check.OK(t, err)
		check.Equal(t, got, hashPlanes(x.Pull()).Dense().Data)
	})
}

func TestFunctionsThatIgnoreAnAxis(t *testing.T) {
	check.Versions(t, []check.Sizes{{"min_elements": 0}, {"min_elements": math.MaxInt32}}, func(t *testing.T) {
		check.Each(t, []arr.Ix3{{6, 20, 32}, {2, 9, 7}, {9, 0, 7}}, func(t *testing.T, shape arr.Ix3) {
			x := check.Array(shape, func(k int) float32 { return float32(2 + k%5) })
			got, err := WithWaves(t.Context(), x)
			check.OK(t, err)
			check.Near(t, got, withWaves(x.Pull()).Dense(), 1e-4)
		})
	})
}

func TestZerosDivideAsInGo(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	values := []float32{0, float32(math.Copysign(0, -1)), 1e-44, -1e-39, 0x1p-126, 0.3, -7, math.MaxFloat32, inf, -inf, nan}
	n := len(values)
	xs, ys := check.Table(n*n, func(k int) float32 { return values[k/n] }), check.Table(n*n, func(k int) float32 { return values[k%n] })
	got, err := MaskedQuotients(t.Context(), xs, ys)
	check.OK(t, err)
	check.Same(t, got, check.Table(n*n, func(k int) float32 { return max(xs[k], -1) / ys[k] }))
}

func TestTapsUnderBranchesReadAndFaultOnlyInside(t *testing.T) {
	check.Each(t, []arr.Ix3{{3, 40, 24}, {3, 50, 13}, {2, 1, 64}, {2, 0, 5}}, func(t *testing.T, shape arr.Ix3) {
		// A plane of one row needs no third row of weights.
		x, weights := check.Array(shape, check.Small[int32]), check.Array(arr.Ix3{shape[0], min(2*shape[1], 3), 3}, check.Small[int32])
		got, err := FilterPlanes(t.Context(), x, weights)
		check.OK(t, err)
		check.Same(t, got, filterPlanes(x.Pull(), weights.Pull()).Dense())
	})
	for _, weights := range []arr.Ix3{{2, 3, 3}, {0, 3, 3}} {
		_, err := FilterPlanes(t.Context(), check.Array(arr.Ix3{3, 40, 24}, check.Small[int32]), check.Array(weights, check.Small[int32]))
		check.Fault(t, err, check.Line(t, patchSource, "weight"), "on axis 0")
	}
}

// More rows are popular than a block has cells for, so some take all their terms in the destination.
func TestAddingRowsStaysAccurate(t *testing.T) {
	const popular, term = 40, float32(0.1)
	check.Versions(t, []check.Sizes{{"windows": 0}}, func(t *testing.T) {
		check.Each(t, []int{31, 32, 50}, func(t *testing.T, width int) {
			each := check.Long() / 400
			ids := check.Table(popular*each, func(i int) int32 { return int32(i % popular * 3) })
			got, err := AddRows(t.Context(), check.Array(arr.Ix2{len(ids), width}, func(int) float32 { return term }), ids, 3*popular)
			check.OK(t, err)
			check.Near(t, got.Data, check.Table(3*popular*width, func(k int) float32 {
				if k/width%3 != 0 {
					return 0
				}
				return float32(float64(each) * float64(term))
			}), 1e-5)
		})
	})
}
