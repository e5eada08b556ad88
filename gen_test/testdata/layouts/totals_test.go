package layouts

import (
	"math"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
	"github.com/gpugen/gpugen/suites/check"
)

func TestTwoFoldsOfARowShareAPass(t *testing.T) {
	// The last shape has enough rows for each to get a smaller block.
	shapes := []arr.Ix2{{0, 0}, {5, 1}, {70, 33}, {2, 9001}, {check.Long() / 450, 4099}}
	check.Each(t, shapes, func(t *testing.T, shape arr.Ix2) {
		m, maps := check.Array(shape, check.Small[int32]), check.Array(shape, algebra.NarrowAt)
		got, err := Spreads(t.Context(), m, 7)
		check.OK(t, err)
		check.Equal(t, got, spreads(m.Pull(), 7).Dense().Data)

		composed, err := ComposedTwice(t.Context(), maps)
		check.OK(t, err)
		check.Equal(t, composed, composedTwice(maps.Pull()).Dense().Data)
	})
	_, err := Spreads(t.Context(), check.Array(arr.Ix2{3, 0}, check.Small[int32]), 7)
	check.Fault(t, err, "seed")
}

func TestTotalsAreStoredAsTheirReadersWantThem(t *testing.T) {
	x := check.Array(arr.Ix3{3, 5, 44}, check.Small[float32])
	want := standardisedChannels(x.Pull()).Dense()
	check.Versions(t, []check.Sizes{{}, {"warp_length": 0}, {"warp_length": 0, "block_length": 0}}, func(t *testing.T) {
		got, err := StandardisedChannels(t.Context(), x)
		check.OK(t, err)
		check.Same(t, got, want)
	})

	m := check.Array(arr.Ix2{9, 300}, check.Small[float32])
	shares, sums, err := UnevenShares(t.Context(), m, 3, 7)
	check.OK(t, err)
	wantShares, wantSums := unevenShares(m.Pull(), 3, 7)
	check.Same(t, shares, wantShares.Dense())
	check.Equal(t, sums, wantSums.Dense().Data)
}

func TestChecksAfterReshapingBack(t *testing.T) {
	x, scales := check.Array(arr.Ix3{3, 6, 44}, check.Small[int32]), check.Table(6, check.Small[int32])
	got, err := ScaledGroups(t.Context(), x, scales, 2)
	check.OK(t, err)
	check.Same(t, got, scaledGroups(x.Pull(), arr.FromSlice(scales), 2).Dense())

	_, err = ScaledGroups(t.Context(), x, scales[:5], 2)
	check.Fault(t, err, "[5] with length 5")
	_, err = ScaledGroups(t.Context(), check.Array(arr.Ix3{0, 6, 44}, check.Small[int32]), nil, 2)
	check.OK(t, err)
}

func TestALoopThatSkipsTermsKeepsItsBits(t *testing.T) {
	check.MustLaunch(t, "staged")
	minusZero := math.Copysign(0, -1)
	check.Each(t, []arr.Ix2{{1, 3}, {700, 19}}, func(t *testing.T, shape arr.Ix2) {
		m := check.Array(shape, func(k int) float64 {
			if k%shape[1] == 0 || k%7 == 0 {
				return math.NaN()
			}
			return check.Small[float64](k)
		})
		offsets := check.Table(shape[1], check.Small[float64])
		got, err := SumsSkippingNaN(t.Context(), m, offsets, minusZero)
		check.OK(t, err)
		check.Equal(t, got, sumsSkippingNaN(m.Pull(), arr.FromSlice(offsets), minusZero).Dense().Data)
		if !math.Signbit(got[0]) {
			t.Errorf("a column of NaNs turned -0 into %v", got[0])
		}
	})
}
