//go:build bench

package bench

import (
	"math"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
)

func scanJobs() []Job {
	return []Job{{
		Name: "scan", Task: "scan", Dims: whole, Goal: Goal{CUB, 1.08}, margin: drift,
		prepare: func(w *workspace, d []int) trial {
			out := alloc[float32](w, d[0])
			return unary(w, kernels.ScanInto, out, w.units(d[0], 0), numbers(out))
		},
		want: func(d []int) Answer {
			total := 0.0
			return running(d[0], func(low, high int) []float64 {
				total += sumOfUnits(low, high, 0)
				return []float64{total}
			})
		},
	}, {
		Name: "scan_affine", Task: "scan_affine", Goal: Goal{CUB, 1.8},
		Dims: func(n int) []int { return whole(n / 2) },
		prepare: func(w *workspace, d []int) trial {
			out := alloc[kernels.Affine](w, d[0])
			return unary(w, kernels.ScanAffineInto, out, generate(w, kernels.AffinesOn, d[0]), sampled(out, affineFields))
		},
		want: wantAffineScan,
	}, {
		Name: "running_norm", Task: "running_norm", Dims: whole, Goal: Goal{Torch, 2.5}, margin: drift,
		prepare: func(w *workspace, d []int) trial {
			out := alloc[float32](w, d[0])
			return unary(w, kernels.RunningNormInto, out, w.units(d[0], 0), numbers(out))
		},
		want: wantRunningNorm,
	}}
}

func affineFields(f kernels.Affine) []float64 { return []float64{float64(f.A), float64(f.B)} }

func wantAffineScan(d []int) Answer {
	all := kernels.Affine{A: 1}
	return running(d[0], func(low, high int) []float64 {
		for i := low; i < high; i++ {
			next := kernels.AffineAt(i)
			all = kernels.Affine{A: next.A * all.A, B: next.A*all.B + next.B}
		}
		return affineFields(all)
	})
}

func wantRunningNorm(d []int) Answer {
	squares := 0.0
	return running(d[0], func(low, high int) []float64 {
		for i := low; i < high; i++ {
			x := unit(i, 0)
			squares += x * x
		}
		return []float64{math.Sqrt(squares)}
	})
}
