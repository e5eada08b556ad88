//go:build bench

package bench

import "github.com/gpugen/gpugen/gen_test/bench/kernels"

func mapJobs() []Job {
	return []Job{{
		Name: Copy, Task: "copy", Dims: whole,
		want: func(d []int) Answer { return pointwise(d[0], func(i int) float64 { return unit(i, 0) }) },
	}, {
		Name: "saxpy", Task: "saxpy", Dims: whole, Goal: Goal{Torch, 0.98}, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			xs, ys, out := w.units(d[0], 0), w.units(d[0], 1), alloc[float32](w, d[0])
			return trial{func() error { return kernels.SaxpyInto(w.ctx, w.stream, out, 2.5, xs, ys) }, []result{numbers(out)}}
		},
		want: func(d []int) Answer {
			return pointwise(d[0], func(i int) float64 { return 2.5*unit(i, 0) + unit(i, 1) })
		},
	}}
}
