//go:build bench

package bench

import (
	"context"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/abi/plan"
	"github.com/gpugen/gpugen/rt/arr"
)

func tensorJobs() []Job {
	cubic := fixed([]int{4096, 4096, 4096}, []int{40, 72, 56})
	bf16 := func(name string, dims func(int) []int, goal float64) Job {
		return Job{
			Name: name, Task: "matmul_bf16", Dims: dims, Goal: Goal{Eager, goal}, margin: drift,
			prepare: narrowProduct(kernels.MatrixBF16On, kernels.MatmulBF16Into, false),
			want:    wantNarrowProduct(func(i, salt int) float64 { return float64(kernels.BF16At(i, salt).Float32()) }, false),
		}
	}
	ampere := bf16("matmul_bf16_sm80", cubic, 0.5)
	prepare := ampere.prepare
	ampere.prepare = func(w *workspace, d []int) trial {
		w.ctx = rt.WithSize(w.ctx, "*.matmulBF16.tensor.tile", plan.WarpsTile)
		return prepare(w, d)
	}
	return []Job{
		bf16("matmul_bf16", cubic, 0.8),
		{
			Name: "matmul_f16", Task: "matmul_f16", Dims: cubic, Goal: Goal{Eager, 0.8}, margin: drift,
			prepare: narrowProduct(kernels.MatrixF16On, kernels.MatmulF16Into, false),
			want:    wantNarrowProduct(func(i, salt int) float64 { return float64(kernels.F16At(i, salt).Float32()) }, false),
		},
		{
			Name: "matmul_int8", Task: "matmul_int8", Dims: cubic, Goal: Goal{Eager, 0.8},
			prepare: narrowProduct(kernels.MatrixInt8On, kernels.MatmulInt8Into, true),
			want:    wantNarrowProduct(func(i, salt int) float64 { return float64(kernels.Int8At(i, salt)) }, true),
		},
		ampere,
		bf16("matmul_bf16_odd", fixed([]int{4095, 4097, 4093}, []int{39, 41, 37}), 0.7),
		bf16("matmul_bf16_thin", fixed([]int{16, 4096, 4096}, []int{2, 72, 56}), 0.7),
		bf16("matmul_bf16_deep", fixed([]int{256, 256, 1 << 20}, []int{24, 24, 600}), 0.7),
	}
}

// narrowProduct prepares the product of a rows by depth matrix and a depth by cols one, or the transpose of that.
func narrowProduct[T any, Sum number](
	matrix func(ctx context.Context, s *rt.Stream, rows, cols, salt int) (*rt.Mat[T], error),
	multiply func(ctx context.Context, s *rt.Stream, dst *rt.Mat[Sum], a, b *rt.Mat[T]) error,
	transposed bool,
) func(*workspace, []int) trial {
	return func(w *workspace, d []int) trial {
		operand := func(rows, cols, salt int) *rt.Mat[T] {
			m, err := matrix(w.ctx, w.stream, rows, cols, salt)
			return own(w, m, err)
		}
		right := arr.Ix2{d[2], d[1]}
		if transposed {
			right = arr.Ix2{d[1], d[2]}
		}
		a, b, out := operand(d[0], d[2], 0), operand(right[0], right[1], 1), alloc[Sum](w, arr.Ix2{d[0], d[1]})
		return trial{func() error { return multiply(w.ctx, w.stream, out, a, b) }, []result{numbers(out)}}
	}
}

func wantNarrowProduct(element func(i, salt int) float64, transposed bool) func([]int) Answer {
	return func(d []int) Answer {
		cols, depth := d[1], d[2]
		colStride, depthStride := 1, cols
		if transposed {
			colStride, depthStride = depth, 1
		}
		return pointwise(d[0]*cols, func(at int) (sum float64) {
			for k := range depth {
				sum += element(at/cols*depth+k, 0) * element(at%cols*colStride+k*depthStride, 1)
			}
			return sum
		})
	}
}
