//go:build bench

package bench

import (
	"math"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt"
)

func foldJobs() []Job {
	return []Job{{
		Name: "dot", Task: "dot", Dims: whole, Goal: Goal{Torch, 0.98}, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			xs, ys, out := w.units(d[0], 0), w.units(d[0], 1), allocScalar[float32](w)
			return trial{func() error { return kernels.DotInto(w.ctx, w.stream, out, xs, ys) }, []result{scalar(out, oneField)}}
		},
		want: func(d []int) Answer {
			total := 0.0
			for i := range d[0] {
				total += unit(i, 0) * unit(i, 1)
			}
			return scalars(total)
		},
	}, {
		Name: "sum", Task: "sum", Dims: whole, Goal: Goal{CUB, 1}, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			out := allocScalar[float32](w)
			return unary(w, kernels.SumInto, out, w.units(d[0], 0), scalar(out, oneField))
		},
		want: func(d []int) Answer { return scalars(sumOfUnits(0, d[0], 0)) },
	}, {
		Name: "statistics", Task: "statistics", Dims: whole, Goal: Goal{Torch, 1}, margin: rounding,
		prepare: prepareStatistics, want: wantStatistics,
	}}
}

func prepareStatistics(w *workspace, d []int) trial {
	xs := w.units(d[0], 0)
	var out [4]*rt.Scalar[float32]
	var results []result
	for i := range out {
		out[i] = allocScalar[float32](w)
		results = append(results, scalar(out[i], oneField))
	}
	return trial{func() error { return kernels.StatisticsInto(w.ctx, w.stream, out[0], out[1], out[2], out[3], xs) }, results}
}

func wantStatistics(d []int) Answer {
	least, greatest, total, squares := math.Inf(1), math.Inf(-1), 0.0, 0.0
	for i := range d[0] {
		x := unit(i, 0)
		least, greatest, total, squares = min(least, x), max(greatest, x), total+x, squares+x*x
	}
	return scalars(least, greatest, total, squares)
}
