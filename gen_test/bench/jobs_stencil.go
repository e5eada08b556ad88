//go:build bench

package bench

import (
	"slices"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt/arr"
)

func stencilJobs() []Job {
	return []Job{{
		Name: "stencil_5", Task: "star_stencil", Dims: square, Goal: Goal{Torch, 1}, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			out := alloc[float32](w, arr.Ix2(d))
			return unary(w, kernels.Stencil5Into, out, w.matrix(d[0], d[1]), numbers(out))
		},
		want: wantStarMean,
	}, {
		Name: "stencil_5x5", Task: "blur", Dims: square, Goal: Goal{Torch, 2}, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			out := alloc[float32](w, arr.Ix2(d))
			return unary(w, kernels.BlurInto, out, w.matrix(d[0], d[1]), numbers(out))
		},
		want: wantBlur,
	}, {
		Name: "stencil_7", Task: "star_stencil", Dims: cube, Goal: Goal{Torch, 1}, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			xs, err := kernels.UnitCubeOn(w.ctx, w.stream, d[0], d[1], d[2])
			out := alloc[float32](w, arr.Ix3(d))
			return unary(w, kernels.Stencil7Into, out, own(w, xs, err), numbers(out))
		},
		want: wantStarMean,
	}}
}

// wantStarMean averages each element with its two neighbours on each axis, clamped.
func wantStarMean(shape []int) Answer {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return pointwise(n, func(i int) float64 {
		total, stride := unit(i, 0), 1
		for _, extent := range slices.Backward(shape) {
			at := i / stride % extent
			total += unit(i-min(at, 1)*stride, 0) + unit(i+min(extent-1-at, 1)*stride, 0)
			stride *= extent
		}
		return total / float64(2*len(shape)+1)
	})
}

func wantBlur(d []int) Answer {
	rows, cols := d[0], d[1]
	weights := []float64{1, 4, 6, 4, 1}
	mirror := func(i, n int) int { return min(max(i, -i), 2*(n-1)-i) }
	return pointwise(rows*cols, func(i int) float64 {
		total := 0.0
		for y, down := range weights {
			for x, across := range weights {
				total += down * across * unit(mirror(i/cols+y-2, rows)*cols+mirror(i%cols+x-2, cols), 0)
			}
		}
		return total / 256
	})
}
