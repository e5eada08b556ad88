//go:build bench

package bench

import (
	"math"
	"sync"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt/arr"
)

func rowJobs() []Job {
	return []Job{
		{
			Name: "row_sums_8", Task: "row_sums", Dims: rowsOf(8), Goal: Goal{Torch, 0.98}, margin: rounding,
			prepare: func(w *workspace, d []int) trial {
				out := alloc[float32](w, d[0])
				return unary(w, kernels.RowSumsInto, out, w.matrix(d[0], d[1]), numbers(out))
			},
			want: wantRowSums,
		},
		{
			Name: "column_sums", Dims: square, margin: rounding,
			prepare: func(w *workspace, d []int) trial {
				out := alloc[float32](w, d[1])
				return unary(w, kernels.ColumnSumsInto, out, w.matrix(d[0], d[1]), numbers(out))
			},
			want: wantColumnSums,
		},
		softmaxJob("softmax_4K", "softmax", 1<<12, Goal{Torch, 0.98}),
		softmaxJob("softmax_8", "", 8, Goal{Copy, 0.8}),
		softmaxJob("softmax_4M", "", 1<<22, Goal{Copy, 0.45}),
		{
			Name: "row_cdf_4K", Task: "row_cdf", Dims: rowsOf(1 << 12), margin: rounding,
			prepare: func(w *workspace, d []int) trial {
				out := alloc[float32](w, arr.Ix2{d[0], d[1]})
				return unary(w, kernels.DistributionInto, out, w.matrix(d[0], d[1]), numbers(out))
			},
			want: wantDistribution,
		},
	}
}

func wantRowSums(d []int) Answer {
	return pointwise(d[0], func(row int) float64 { return sumOfUnits(row*d[1], (row+1)*d[1], 0) })
}

func wantColumnSums(d []int) Answer {
	return pointwise(d[1], func(column int) (total float64) {
		for row := range d[0] {
			total += unit(row*d[1]+column, 0)
		}
		return total
	})
}

func softmaxJob(name, task string, cols int, goal Goal) Job {
	return Job{
		Name: name, Task: task, Dims: rowsOf(cols), Goal: goal, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			out := alloc[float32](w, arr.Ix2{d[0], cols})
			return unary(w, kernels.SoftmaxInto, out, w.matrix(d[0], cols), numbers(out))
		},
		want: wantSoftmax,
	}
}

func wantSoftmax(d []int) Answer {
	n, cols := d[0]*d[1], d[1]
	totals := map[int]func() float64{}
	for _, i := range positions(n) {
		first := i - i%cols
		totals[i/cols] = sync.OnceValue(func() float64 {
			total := 0.0
			for j := range cols {
				total += math.Exp(unit(first+j, 0))
			}
			return total
		})
	}
	return pointwise(n, func(i int) float64 { return math.Exp(unit(i, 0)) / totals[i/cols]() })
}

func wantDistribution(d []int) Answer {
	return pointwise(d[0]*d[1], func(i int) float64 {
		first := i - i%d[1]
		return sumOfUnits(first, i+1, 0) / sumOfUnits(first, first+d[1], 0)
	})
}
