//go:build bench

package bench

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

// narrowJobs work on bytes, on 16-bit floats and on quantised blocks.
func narrowJobs() []Job {
	messages, weights := fixed([]int{1 << 16}, []int{3}), fixed([]int{1 << 14, 1 << 14}, []int{5, 288})
	// PyTorch rounds the vector and the result to 16 bits too.
	halfMargin := margin{relative: 1e-2}
	return []Job{{
		Name: "sha256_bytes", Dims: messages, Goal: Goal{Copy, 0.163},
		prepare: func(w *workspace, d []int) trial {
			out := alloc[[8]uint32](w, d[0])
			return unary(w, kernels.Sha256sInto, out, generate(w, kernels.OctetsOn, d[0]*kernels.HashedBytes), sampled(out, endsOfDigest))
		},
		want: func(d []int) Answer {
			return pointwiseFields(d[0], func(i int) []float64 {
				sum := sha256.Sum256(message(i))
				return endsOfDigest([8]uint32{0: binary.BigEndian.Uint32(sum[:]), 7: binary.BigEndian.Uint32(sum[28:])})
			})
		},
	}, {
		Name: "xxhash", Dims: messages, Goal: Goal{Copy, 0.3},
		prepare: func(w *workspace, d []int) trial {
			out := alloc[uint64](w, d[0])
			return unary(w, kernels.XxHashesInto, out, generate(w, kernels.OctetsOn, d[0]*kernels.HashedBytes), sampled(out, wordsOfHash))
		},
		want: func(d []int) Answer {
			return pointwiseFields(d[0], func(i int) []float64 { return wordsOfHash(kernels.XXHash(message(i))) })
		},
	}, {
		Name: "matvec_bf16", Task: "matvec_bf16", Dims: weights, Goal: Goal{Eager, 0.95}, margin: halfMargin,
		prepare: timesVector(kernels.MatVecBF16Into, kernels.SixteenthsBF16On, 1), want: sixteenthsTimesVector,
	}, {
		Name: "matvec_f16", Task: "matvec_f16", Dims: weights, Goal: Goal{Eager, 0.95}, margin: halfMargin,
		prepare: timesVector(kernels.MatVecF16Into, kernels.SixteenthsF16On, 1), want: sixteenthsTimesVector,
	}, {
		Name: "matvec_q8", Dims: weights, Goal: Goal{Copy, 0.5}, margin: rounding,
		prepare: timesVector(kernels.MatVecQ8Into, kernels.Q8sOn, 32),
		want:    wantTimesVector(32, func(i int, x arr.Vec[float32]) float32 { return kernels.Q8At(i).Dot(x) }),
	}, {
		Name: "matvec_q4", Dims: weights, Goal: Goal{Copy, 0.5}, margin: rounding,
		prepare: timesVector(kernels.MatVecQ4Into, kernels.Q4sOn, 32),
		want:    wantTimesVector(32, func(i int, x arr.Vec[float32]) float32 { return kernels.Q4At(i).Dot(x) }),
	}, {
		Name: "dequant_q6k", Dims: fixed([]int{1 << 18}, []int{33}), Goal: Goal{Copy, 0.5}, margin: rounding,
		prepare: func(w *workspace, d []int) trial {
			out := alloc[float32](w, 256*d[0])
			return unary(w, kernels.DequantiseQ6Into, out, generate(w, kernels.Q6sOn, d[0]), numbers(out))
		},
		want: func(d []int) Answer {
			return pointwise(256*d[0], func(i int) float64 { return float64(kernels.Q6At(i / 256).At(i % 256)) })
		},
	}}
}

func message(i int) []byte {
	bytes := make([]byte, kernels.HashedBytes)
	for j := range bytes {
		bytes[j] = uint8(kernels.Hash(i*len(bytes)+j, 2))
	}
	return bytes
}

func endsOfDigest(h [8]uint32) []float64 { return []float64{float64(h[0]), float64(h[7])} }

func wordsOfHash(h uint64) []float64 { return []float64{float64(h >> 32), float64(uint32(h))} }

// timesVector prepares the product of a vector and a matrix whose elements each hold some weights.
func timesVector[T any](kernel func(context.Context, *rt.Stream, *rt.Vec[float32], *rt.Mat[T], *rt.Vec[float32]) error, elements generator[T], weights int) func(*workspace, []int) trial {
	return func(w *workspace, d []int) trial {
		matrix, err := rt.Reshape(generate(w, elements, d[0]*d[1]/weights), arr.Ix2{d[0], d[1] / weights})
		w.ok(err)
		x, out := w.units(d[1], 1), alloc[float32](w, d[0])
		return trial{func() error { return kernel(w.ctx, w.stream, out, matrix, x) }, []result{numbers(out)}}
	}
}

// wantTimesVector is its answer, given the product of element i and its piece of the vector.
func wantTimesVector(weights int, dot func(i int, x arr.Vec[float32]) float32) func([]int) Answer {
	return func(d []int) Answer {
		x, perRow := make([]float32, d[1]), d[1]/weights
		for j := range x {
			x[j] = kernels.Unit(j, 1)
		}
		return pointwise(d[0], func(row int) (sum float64) {
			for j := range perRow {
				sum += float64(dot(row*perRow+j, arr.FromSlice(x[j*weights:])))
			}
			return sum
		})
	}
}

var sixteenthsTimesVector = wantTimesVector(1, func(i int, x arr.Vec[float32]) float32 { return kernels.Sixteenth(i) * x.At(0) })
