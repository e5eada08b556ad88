package lazy

import (
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

type matrix = arr.Dense[arr.Ix2, int32]

func noise(rows, cols, seed int) matrix {
	return check.Array(arr.Ix2{rows, cols}, func(k int) int32 { return check.Small[int32](k + seed<<20) })
}

func times(m matrix, xs []int32) []int32 {
	return check.Table(m.Shape[0], func(i int) (sum int32) {
		for j, x := range xs {
			sum += m.Data[i*len(xs)+j] * x
		}
		return sum
	})
}

// Recomputing would take 10^12 steps at these sizes.
func TestChainsTakeQuadraticTime(t *testing.T) {
	a, b, xs := noise(300, 200, 1), noise(200, 300, 2), noise(1, 200, 3).Data
	got, err := Chain(t.Context(), a, b, xs)
	check.OK(t, err)
	check.Equal(t, got, times(b, times(a, times(b, times(a, xs)))))

	square := noise(200, 200, 4)
	want := times(square, times(square, xs))
	for _, twice := range []bool{false, true} {
		got, err = ChosenChain(t.Context(), square, xs, twice)
		check.OK(t, err)
		check.Equal(t, got, want)
		want = times(square, times(square, want))
	}
}

func TestStoredArrayFaultsOnlyWhereItIsRead(t *testing.T) {
	_, err := Chain(t.Context(), noise(3, 2, 1), noise(2, 3, 2), make([]int32, 5))
	check.Fault(t, err, check.Line(t, sources, "shapes"), "shapes differ: 2 and 5")
	// With no rows, nothing reads the products whose shapes differ.
	got, err := Chain(t.Context(), noise(3, 2, 1), noise(0, 3, 2), make([]int32, 5))
	check.OK(t, err)
	check.Equal(t, got, nil)

	at := matrix{Shape: arr.Ix2{3, 2}, Data: []int32{0, 1, 1, 0, 2, 9}}
	got, err = GatherChain(t.Context(), []int32{1, 2, 3}, at, 2)
	check.OK(t, err)
	check.Equal(t, got, []int32{12, 12})
	at.Data[1] = 2
	_, err = GatherChain(t.Context(), []int32{1, 2, 3}, at, 2)
	check.Fault(t, err, check.Line(t, sources, "gather"), "[9] with length 3")
}

func TestChainOfGathers(t *testing.T) {
	const n, width = 500, 100
	at := check.Array(arr.Ix2{n, width}, func(k int) int32 { return int32(check.Noise(k) % n) })
	xs := noise(1, n, 1).Data
	want := xs
	for range 3 {
		want = check.PerRow(at.Data, n, func(row []int32) []int32 {
			return []int32{check.FoldLeft(row, 0, func(sum, j int32) int32 { return sum + want[j] })}
		})
	}
	check.Each(t, []int{0, 1, n}, func(t *testing.T, first int) {
		got, err := GatherChain(t.Context(), xs, at, first)
		check.OK(t, err)
		check.Equal(t, got, want[:first])
	})
}

func TestProductIsStoredIfItFits(t *testing.T) {
	// The first product of the second shapes is larger than all that the kernel takes.
	check.Each(t, []arr.Ix2{{20, 30}, {90, 2}}, func(t *testing.T, shape arr.Ix2) {
		n, inner := shape[0], shape[1]
		a, b, c := noise(n, inner, 1), noise(inner, n, 2), noise(n, 3, 3)
		var want int32
		for j := range 3 {
			want += times(a, times(b, check.Table(n, func(i int) int32 { return c.Data[i*3+j] })))[j]
		}
		check.Versions(t, []check.Sizes{{}, {"lazy.spare_elements": 0}}, func(t *testing.T) {
			got, err := TraceOfProducts(t.Context(), a, b, c)
			check.OK(t, err)
			check.Same(t, got, want)
		})
	})
	_, err := TraceOfProducts(t.Context(), noise(2, 4, 1), noise(3, 2, 2), noise(2, 2, 3))
	check.Fault(t, err, check.Line(t, sources, "inner"), "[3] with length 3")
}

func TestGatherOfFewOrMany(t *testing.T) {
	m := noise(40, 70, 1)
	sums := times(m, slices.Repeat([]int32{1}, 70))
	check.Each(t, []int{0, 3, 1000}, func(t *testing.T, n int) {
		at := check.Table(n, func(i int) int32 { return int32(check.Noise(i) % 40) })
		got, err := PickSums(t.Context(), m, at)
		check.OK(t, err)
		check.Equal(t, got, check.Table(n, func(i int) int32 { return sums[at[i]] }))
		if _, err = PickSums(t.Context(), noise(40, 0, 1), at); n > 0 {
			check.Fault(t, err, check.Line(t, sources, "empty"))
		} else {
			check.OK(t, err)
		}
	})
}

func TestArrayReadByALoop(t *testing.T) {
	m, xs := noise(30, 30, 1), noise(1, 30, 2).Data
	applied := times(m, xs)
	got, err := RowsInLoop(t.Context(), m, xs, 5)
	check.OK(t, err)
	check.Equal(t, got, check.Table(30, func(i int) int32 { return xs[i] + 5*applied[i] }))
}

func TestReadersOfAFilter(t *testing.T) {
	check.Each(t, check.FewLengths(), func(t *testing.T, n int) {
		xs := check.Table(n, check.Small[int32])
		large := slices.DeleteFunc(slices.Clone(xs), func(x int32) bool { return !isLarge(x) })
		wantLast, wantCounts := int32(-1), make([]int, 50)
		for _, x := range large {
			if wantCounts[x]++; x%2 == 0 {
				wantLast = x
			}
		}
		sum, count, err := SumAndCount(t.Context(), xs)
		check.OK(t, err)
		check.Same(t, []int{int(sum), count}, []int{int(check.FoldLeft(large, 7, arr.Add)), len(large)})
		last, err := LastEven(t.Context(), xs)
		check.OK(t, err)
		check.Same(t, last, wantLast)
		repeated, err := SumRepeated(t.Context(), xs)
		check.OK(t, err)
		if count%2 == 0 {
			check.Equal(t, repeated, slices.Repeat([]int32{1}, count/2))
		} else {
			check.Equal(t, repeated, slices.Repeat([]int32{sum - 7}, count))
		}
		counts, err := CountLarge(t.Context(), xs)
		check.OK(t, err)
		check.Equal(t, counts, wantCounts)
		if least, err := LeastLarge(t.Context(), xs); len(large) == 0 {
			check.Fault(t, err, "no elements")
		} else {
			check.OK(t, err)
			check.Same(t, least, slices.Min(large))
		}
	})
	_, err := LeastLarge(t.Context(), make([]int32, 5000))
	check.Fault(t, err, "no elements")
}
