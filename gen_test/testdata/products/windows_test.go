package products

import (
	"image/color"
	"math"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func TestWindowsOfPictures(t *testing.T) {
	check.MustLaunch(t, "windows")
	check.Versions(t, tiled(check.Sizes{}), func(t *testing.T) {
		check.Each(t, [][3]int{{0, 3, 1}, {1, 1, 0}, {3, 230, 2}, {70, 33, 5}, {9, 5, 35}}, func(t *testing.T, n [3]int) {
			picture := check.Array(arr.Ix2{n[0], n[1]}, func(k int) color.RGBA {
				bits := check.Noise(k)
				return color.RGBA{uint8(bits), uint8(bits >> 8), uint8(bits >> 16), uint8(bits >> 24)}
			})
			weights := check.Table(2*n[2]+1, func(d int) float32 { return float32(1+d%3) / 256 })
			got, err := Blur(t.Context(), picture, weights)
			check.OK(t, err)
			check.Same(t, got, blur(picture.Pull(), arr.FromSlice(weights)).Dense())

			grey := noise[int32](picture.Shape, 1)
			for _, radius := range []int{min(n[2], 6), -1} {
				counts, err := Likeness(t.Context(), grey, radius)
				check.OK(t, err)
				check.Same(t, counts, likeness(grey.Pull(), radius).Dense())
			}
		})
	})
}

func TestWindowsOfSignals(t *testing.T) {
	check.MustLaunch(t, "windows")
	check.Versions(t, tiled(check.Sizes{}), func(t *testing.T) {
		check.Each(t, [][2]int{{1, 1}, {7, 20}, {481, 64}, {1000, 65}, {700, 530}}, func(t *testing.T, n [2]int) {
			signal, taps := noise[float32](n[0], 1), noise[float32](n[1], 2)
			for _, last := range []float32{3, float32(math.Inf(-1))} {
				taps.Data[n[1]-1] = last
				got, err := Filter(t.Context(), signal.Data, taps.Data, n[0])
				check.OK(t, err)
				check.Same(t, got, filter(signal.Pull(), taps.Pull(), n[0]).Dense().Data)
			}
			_, err := Filter(t.Context(), signal.Data, taps.Data, n[0]+1)
			check.Fault(t, err, check.Line(t, sources, "sample"), "out of range")

			places, err := WindowPeaks(t.Context(), signal.Data, n[1])
			check.OK(t, err)
			check.Equal(t, places, windowPeaks(signal.Pull(), n[1]).Dense().Data)
		})
	})
}
