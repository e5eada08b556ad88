//go:build bench

package bench

import (
	"context"
	"slices"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt"
)

// A variant is an input on which map, fold and scan should keep most of their speed on float32.
type variant[T any] struct {
	name string
	// The input is a view that starts at element front, and is short by front+back elements.
	front, back int

	generate    generator[T]
	scale, scan into[*rt.Vec[T], *rt.Vec[T]]
	sum         into[*rt.Scalar[T], *rt.Vec[T]]
	fields      func(T) []float64

	// total adds up the generated elements from low up to high, exactly.
	total func(low, high int) []float64
	// wrap, if set, brings an exact value into the range of T.
	wrap   func(float64) float64
	margin margin
}

func cliffJobs() []Job {
	plain := float32s("", 0, 0).mapJob()
	plain.Name, plain.Goal = "map", Goal{Copy, 0.95}
	return slices.Concat([]Job{plain},
		float32s("odd", 0, 1).jobs(), float32s("unaligned", 1, 0).jobs(), int8s().jobs(), float64s().jobs(), vec3s().jobs())
}

func unitTotals(fields int) func(low, high int) []float64 {
	return func(low, high int) []float64 {
		totals := make([]float64, fields)
		for salt := range totals {
			totals[salt] = sumOfUnits(low, high, salt)
		}
		return totals
	}
}

func float32s(name string, front, back int) variant[float32] {
	return variant[float32]{
		name: name, front: front, back: back,
		generate: func(ctx context.Context, s *rt.Stream, n int) (*rt.Vec[float32], error) {
			return kernels.UnitsOn(ctx, s, n, 0, 0, 1)
		},
		scale: kernels.ScaleInto, scan: kernels.ScanInto, sum: kernels.SumInto,
		fields: oneField[float32], total: unitTotals(1), margin: drift,
	}
}

func int8s() variant[int8] {
	return variant[int8]{
		name: "int8", generate: kernels.SignedOctetsOn,
		scale: kernels.ScaleInt8Into, scan: kernels.ScanInt8Into, sum: kernels.SumInt8Into,
		fields: oneField[int8],
		total: func(low, high int) []float64 {
			var total int64
			for i := low; i < high; i++ {
				total += int64(int8(kernels.Hash(i, 0)))
			}
			return []float64{float64(total)}
		},
		wrap: func(x float64) float64 { return float64(int8(int64(x))) },
	}
}

func float64s() variant[float64] {
	return variant[float64]{
		name: "float64", generate: kernels.DoublesOn,
		scale: kernels.ScaleFloat64Into, scan: kernels.ScanFloat64Into, sum: kernels.SumFloat64Into,
		fields: oneField[float64], total: unitTotals(1), margin: margin{relative: 1e-12},
	}
}

func vec3s() variant[kernels.Vec3] {
	return variant[kernels.Vec3]{
		name: "struct", generate: kernels.Vec3sOn,
		scale: kernels.ScaleVec3Into, scan: kernels.ScanVec3Into, sum: kernels.SumVec3Into,
		fields: vec3Fields, total: unitTotals(3), margin: drift,
	}
}

func (v variant[T]) jobs() []Job { return []Job{v.mapJob(), v.sumJob(), v.scanJob()} }

// job compares the variant with the job called base. Its one dimension is the view's length.
func (v variant[T]) job(base string, prepare func(w *workspace, xs *rt.Vec[T], n int) trial, want func(n int) Answer) Job {
	return Job{
		Name: base + "_" + v.name, Goal: Goal{base, 0.8}, margin: v.margin,
		Dims: func(n int) []int { return whole(n - v.front - v.back) },
		prepare: func(w *workspace, d []int) trial {
			return prepare(w, generate(w, v.generate, v.front+d[0]).Slice(v.front, v.front+d[0]), d[0])
		},
		want: func(d []int) Answer { return v.wrapped(want(d[0])) },
	}
}

func (v variant[T]) wrapped(a Answer) Answer {
	if v.wrap != nil {
		for _, plane := range a {
			for k, x := range plane.Samples {
				plane.Samples[k] = v.wrap(x)
			}
		}
	}
	return a
}

func (v variant[T]) mapJob() Job {
	return v.job("map", func(w *workspace, xs *rt.Vec[T], n int) trial {
		out := alloc[T](w, n)
		return unary(w, v.scale, out, xs, sampled(out, v.fields))
	}, func(n int) Answer {
		return pointwiseFields(n, func(i int) []float64 {
			fields := v.total(v.front+i, v.front+i+1)
			for f := range fields {
				fields[f] *= 3
			}
			return fields
		})
	})
}

func (v variant[T]) sumJob() Job {
	return v.job("sum", func(w *workspace, xs *rt.Vec[T], _ int) trial {
		out := allocScalar[T](w)
		return unary(w, v.sum, out, xs, scalar(out, v.fields))
	}, func(n int) Answer { return scalars(v.total(v.front, v.front+n)...) })
}

func (v variant[T]) scanJob() Job {
	return v.job("scan", func(w *workspace, xs *rt.Vec[T], n int) trial {
		out := alloc[T](w, n)
		return unary(w, v.scan, out, xs, sampled(out, v.fields))
	}, func(n int) Answer {
		totals := v.total(0, 0)
		return running(n, func(low, high int) []float64 {
			for f, x := range v.total(v.front+low, v.front+high) {
				totals[f] += x
			}
			return slices.Clone(totals)
		})
	})
}
