package recurrences

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

type number interface {
	~int8 | ~uint64 | ~float32 | ~float64 | ~complex64 | ~complex128
}

type wrapper[T any] func(ctx context.Context, a, b []T, seed T) ([]T, error)

func loop[T number](a, b []T, x T) []T {
	return check.Table(len(a), func(i int) T {
		x = a[i]*x + b[i]
		return x
	})
}

func expect[T number](t *testing.T, f wrapper[T], a, b []T, seed T, tolerance float64) {
	t.Helper()
	got, err := f(t.Context(), a, b, seed)
	check.OK(t, err)
	if tolerance == 0 {
		check.Equal(t, got, loop(a, b, seed))
	} else {
		check.Near(t, got, loop(a, b, seed), tolerance)
	}
}

// unit returns a number from 0.5 to 1.
func unit(i int) float64 { return 0.5 + float64(check.Noise(i)%1024)/2048 }

func unit32(i int) float32 { return float32(unit(i)) }

func TestIntegersWrapAsInALoop(t *testing.T) {
	check.Each(t, check.FewLengths(), func(t *testing.T, n int) {
		expect(t, OfWords, check.Table(n, func(i int) uint64 { return check.Noise(-i) | 1 }), check.Table(n, check.Noise), 77, 0)
		expect(t, OfBytes, check.Table(n, func(i int) int8 { return check.Small[int8](-i) | 1 }), check.Table(n, check.Small[int8]), -5, 0)
	})
}

func TestDecay(t *testing.T) {
	spiral := func(i int) complex128 { return complex(unit(i), unit(-i)/8) * 0.9 }
	spiral64 := func(i int) complex64 { return complex64(spiral(i)) }
	check.Each(t, check.FewLengths(), func(t *testing.T, n int) {
		expect(t, Of32, check.Table(n, unit32), check.Table(n+1, unit32)[1:], 100, 1e-5)
		expect(t, Of64, check.Table(n, unit), check.Table(n+1, unit)[1:], 100, 1e-13)
		expect(t, OfComplex64, check.Table(n, spiral64), check.Table(n+1, spiral64)[1:], 3+4i, 1e-5)
		expect(t, OfComplex128, check.Table(n, spiral), check.Table(n+1, spiral)[1:], 3+4i, 1e-13)
	})
}

func TestLongMemory(t *testing.T) {
	expect(t, Of64, slices.Repeat([]float64{0.99999}, 100000), slices.Repeat([]float64{1}, 100000), 0, 1e-10)
}

func TestFromTheRight(t *testing.T) {
	got, err := Discounted(t.Context(), []price{1, 0, 4, 8}, 0.5)
	check.OK(t, err)
	check.Equal(t, got, []price{3, 4, 8, 8})
}

// wander returns n powers of two that take x, from 1, back and forth between 2^-reach and 2^reach in
// leaps of any size. Every x is exact, while products of neighbouring factors reach 2^(2*reach) and its inverse.
func wander[T float32 | float64](n, reach int) []T {
	at := 0
	return check.Table(n, func(i int) T {
		leap := int(check.Noise(i)%uint64(2*reach+1)) - reach
		leap = min(max(at+leap, -reach), reach) - at
		at += leap
		return T(math.Ldexp(1, leap))
	})
}

func TestProductsOutOfRange(t *testing.T) {
	check.Each(t, check.FewLengths(), func(t *testing.T, n int) {
		expect(t, Of32, wander[float32](n, 126), make([]float32, n), 1, 0)
		expect(t, Of64, wander[float64](n, 1022), make([]float64, n), 1, 0)
		narrow, wide := wander[float32](n, 126), wander[float64](n, 1022)
		expect(t, OfComplex64, check.Table(n, func(i int) complex64 { return complex(0, narrow[i]) }), make([]complex64, n), 1, 0)
		expect(t, OfComplex128, check.Table(n, func(i int) complex128 { return complex(0, wide[i]) }), make([]complex128, n), 1, 0)
	})
}

func TestAcrossTheWholeRange(t *testing.T) {
	// These take the least float to the greatest power of two, and back, at each place in a tree.
	for lead := range 9 {
		a := slices.Concat(slices.Repeat([]float32{1}, lead), []float32{0x1p127, 0x1p127, 0x1p22, 0x1p-149, 0x1p-127})
		expect(t, Of32, a, make([]float32, len(a)), math.SmallestNonzeroFloat32, 0)
		wide := slices.Concat(slices.Repeat([]float64{1}, lead), []float64{0x1p1023, 0x1p1023, 0x1p51, 0x1p-1074, 0x1p-1023})
		expect(t, Of64, wide, make([]float64, len(wide)), math.SmallestNonzeroFloat64, 0)
	}
}

// A product that is infinite would turn the zeros before the first deposit, and the reset after it, into NaN.
func TestGrowthOfNothing(t *testing.T) {
	const n = 40009
	for _, growth := range []float32{1.5, -2, math.MaxFloat32} {
		a, b := slices.Repeat([]float32{growth}, n), make([]float32, n)
		b[n/2], a[n/2+1], b[n-2] = 1, 0, 1
		expect(t, Of32, a, b, 0, 0)
	}
}

func TestInfinityAndNaNGoOn(t *testing.T) {
	const n = 4097
	for _, special := range []float64{math.Inf(-1), math.NaN()} {
		b := check.Table(n, unit)
		b[100] = special
		expect(t, Of64, check.Table(n, unit), b, 1, 1e-13)
	}
}

func TestUnequalLengths(t *testing.T) {
	_, err := Of32(t.Context(), make([]float32, 3), make([]float32, 2), 0)
	check.Fault(t, err, "3 and 2")
}

func testRows(t *testing.T, shape arr.Ix2) {
	size := shape[0] * shape[1]
	for _, c := range []struct{ a, b []float32 }{
		{check.Table(size, unit32), check.Table(size+1, unit32)[1:]},
		{slices.Repeat(wander[float32](shape[1], 126), shape[0]), make([]float32, size)},
	} {
		got, err := OfRows(t.Context(), arr.Dense[arr.Ix2, float32]{Shape: shape, Data: c.a}, arr.Dense[arr.Ix2, float32]{Shape: shape, Data: c.b}, 1)
		check.OK(t, err)
		var want []float32
		for start := 0; start < size; start += shape[1] {
			want = append(want, loop(c.a[start:start+shape[1]], c.b[start:], 1)...)
		}
		check.Near(t, got.Data, want, 1e-5)
	}
}

func TestRows(t *testing.T) {
	inThreads, inBlocks := check.Sizes{"thread_rows": 0}, check.Sizes{"thread_length": 0, "thread_rows": math.MaxInt32}
	check.Versions(t, []check.Sizes{inThreads, inBlocks}, func(t *testing.T) {
		check.Each(t, []arr.Ix2{{0, 3}, {3, 0}, {513, 3}, {67, 31}, {9, 256}, {3, 2049}, {2, 17001}}, testRows)
	})
}

func TestRaggedRows(t *testing.T) {
	const n = 5000
	a, b, lengths := wander[float32](n, 126), make([]float32, n), []int{1, 2, 33, 257, 1025, n}
	got, err := LastOfPrefixes(t.Context(), a, b, 1, lengths)
	check.OK(t, err)
	all := loop(a, b, 1)
	check.Equal(t, got, check.Table(len(lengths), func(i int) float32 { return all[lengths[i]-1] }))
}

func TestPieces(t *testing.T) {
	a, b := wander[float32](piece, 126), make([]float32, piece)
	steps := check.Table(piece, func(i int) arr.Pair[float32, float32] { return arr.Pair[float32, float32]{First: a[i]} })
	got, err := OfPieces(t.Context(), slices.Repeat(steps, 5), 1)
	check.OK(t, err)
	check.Equal(t, got, slices.Repeat(loop(a, b, 1), 5))
}
