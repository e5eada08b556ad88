package arr_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
)

func TestIndices(t *testing.T) {
	expectValue(t, [4]int{arr.Rank[int](), arr.Rank[arr.Ix2](), arr.Rank[arr.Ix3](), arr.Rank[arr.Ix4]()}, [4]int{1, 2, 3, 4})
	expectValue(t, arr.Axis(7, 0), 7)
	expectValue(t, arr.Axis(arr.Ix4{5, 6, 7, 8}, 2), 7)
	expectValue(t, arr.IndexOf[arr.Ix3](func(k int) int { return 10 * k }), arr.Ix3{0, 10, 20})
	expectValue(t, arr.Ix4{5, 6, 7, 8}.Outer().Outer(), arr.Ix2{5, 6})
	expectValue(t, arr.Ix2{5, 6}.Outer(), 5)
}

func TestArraysAreRowMajor(t *testing.T) {
	var want []arr.Ix4
	for a := range 2 {
		for b := range 3 {
			for c := range 4 {
				for d := range 5 {
					want = append(want, arr.Ix4{a, b, c, d})
				}
			}
		}
	}
	shape := arr.Ix4{2, 3, 4, 5}
	expectElements(t, arr.Generate(shape, func(i arr.Ix4) arr.Ix4 { return i }), want)
	stored := arr.Dense[arr.Ix4, arr.Ix4]{Shape: shape, Data: want}.Pull()
	expectValue(t, stored.Len(), len(want))
	for _, i := range want {
		expectValue(t, stored.At(i), i)
	}
}

func TestConstructors(t *testing.T) {
	expect(t, arr.Iota(3), "3 [0 1 2]")
	expect(t, arr.Replicate(arr.Ix2{1, 2}, "x"), "[1 2] [x x]")
	expect(t, arr.Replicate(arr.Ix3{2, 0, 3}, "x"), "[2 0 3] []")
	expect(t, arr.Singleton("x"), "1 [x]")
	expect(t, arr.Mat[int]{}, "[0 0] []")
}

func TestMapsAndZips(t *testing.T) {
	wide, tall := grid(arr.Ix2{2, 3}, "abcdef"), grid(arr.Ix2{3, 2}, "uvwxyz")
	row := grid(arr.Ix2{1, 4}, "1234")
	expect(t, arr.Map(wide, strings.ToUpper), "[2 3] [A B C D E F]")
	expect(t, arr.MapIndexed(letters("ab"), func(i int, s string) string { return fmt.Sprint(s, i) }), "2 [a0 b1]")
	expectPanic(t, "shapes differ: [2 3] and [3 2]", func() { arr.ZipWith(wide, tall, join) })
	expectPanic(t, "shapes differ: [2 3] and [1 4]", func() { arr.Zip3(wide, wide, row) })
	expectPanic(t, "shapes differ: 0 and 1", func() { arr.Zip(letters(""), letters("a")) })

	left, right := arr.Unzip(arr.Zip(arr.Common(wide, tall)))
	expect(t, left, "[2 2] [a b d e]")
	expect(t, right, "[2 2] [u v w x]")
	expect(t, arr.ZipWith(left, right, join), "[2 2] [au bv dw ex]")
	square := grid(arr.Ix2{2, 2}, "1234")
	expect(t, arr.ZipWith3(left, right, square, func(a, b, c string) string { return a + b + c }), "[2 2] [au1 bv2 dw3 ex4]")
	first, second, third := arr.Unzip3(arr.Zip3(left, right, square))
	expect(t, first, "[2 2] [a b d e]")
	expect(t, second, "[2 2] [u v w x]")
	expect(t, third, "[2 2] [1 2 3 4]")
}

func TestOnlyComputeStores(t *testing.T) {
	calls := 0
	lazy := arr.Reverse(arr.Map(arr.Iota(5), func(i int) int { calls++; return i }))
	expectValue(t, lazy.At(0), 4)
	expectValue(t, calls, 1)
	stored := arr.Compute(lazy)
	expect(t, arr.ZipWith(stored, stored, arr.Add), "5 [8 6 4 2 0]")
	expectValue(t, calls, 6)
}

func TestReindexing(t *testing.T) {
	m := grid(arr.Ix2{2, 3}, "abcdef")
	diagonal := func(i int) arr.Ix2 { return arr.Ix2{i, i} }
	expect(t, arr.Backpermute(m, 2, diagonal), "2 [a e]")
	expect(t, arr.Transform(m, 2, diagonal, strings.ToUpper), "2 [A E]")
	expect(t, arr.Transpose(m), "[3 2] [a d b e c f]")
	expect(t, arr.Transpose(grid(arr.Ix3{2, 2, 3}, "abcdefghijkl")), "[2 3 2] [a d b e c f g j h k i l]")
	expect(t, arr.Flatten(arr.Transpose(m)), "6 [a d b e c f]")
	expectValue(t, arr.Reshape(m, arr.Ix4{1, 3, 1, 2}).At(arr.Ix4{0, 2, 0, 0}), "e")
	expect(t, arr.Reshape(letters(""), arr.Ix2{4, 0}), "[4 0] []")
	expect(t, arr.FromRows(arr.Map(arr.Rows(m), arr.Reverse)), "[2 3] [c b a f e d]")
	expect(t, arr.FromRows(arr.Rows(grid(arr.Ix2{0, 3}, ""))), "[0 0] []")
}

func TestVectorViews(t *testing.T) {
	xs := letters("abcde")
	expectValue(t, arr.First(xs)+arr.Last(xs), "ae")
	for n, cut := range map[int]int{math.MinInt: 0, -1: 0, 0: 0, 2: 2, 5: 5, 6: 5, math.MaxInt: 5} {
		all := xs.Dense().Data
		front, back := arr.SplitAt(xs, n)
		expectElements(t, front, all[:cut])
		expectElements(t, back, all[cut:])
	}
	expect(t, arr.Reverse(arr.Take(arr.Drop(xs, 1), 3)), "3 [d c b]")
	front, back := arr.Halve(xs)
	expect(t, front, "2 [a b]")
	expect(t, back, "3 [c d e]")
	evens, odds := arr.EvenOdds(xs)
	expect(t, evens, "3 [a c e]")
	expect(t, odds, "2 [b d]")
	expect(t, arr.EveryNth(xs, 3, 1), "2 [b e]")
	expect(t, arr.EveryNth(xs, math.MaxInt, 4), "1 [e]")
	expect(t, arr.EveryNth(xs, 1, 9), "0 []")
	expect(t, arr.Pairs(xs), "2 [{a b} {c d}]")
	expect(t, arr.Unpairs(arr.Pairs(xs)), "4 [a b c d]")
	expect(t, arr.PadTo(xs, 4, "_"), "8 [a b c d e _ _ _]")
	expect(t, arr.PadTo(xs, 5, "_"), "5 [a b c d e]")
	expect(t, arr.PadTo(letters(""), 4, "_"), "0 []")
}

func TestPieces(t *testing.T) {
	xs := letters("abcdefgh")
	expect(t, arr.FromRows(arr.SplitUp(xs, 4)), "[2 4] [a b c d e f g h]")
	expect(t, arr.FromRows(arr.Coalesce(xs, 4)), "[2 4] [a c e g b d f h]")
	expect(t, arr.BinSplit(xs, 0, arr.Reverse), "8 [h g f e d c b a]")
	expect(t, arr.BinSplit(xs, 2, arr.Reverse), "8 [b a d c f e h g]")
	expect(t, arr.BinSplit(xs, 1, arr.Odds), "4 [b d f h]")
}

func TestOperators(t *testing.T) {
	expectValue(t, arr.Add[int8](127, 1), -128)
	expectValue(t, arr.Mul(1i, 1i), -1)
	expectValue(t, [2]int{arr.Min(2, -3), arr.Max(2, -3)}, [2]int{-3, 2})
	expectValue(t, math.IsNaN(arr.Min(1, math.NaN())) && math.IsNaN(arr.Max(math.NaN(), 1)), true)
}

func TestMisuseOfPullArrays(t *testing.T) {
	xs, m := letters("abcde"), grid(arr.Ix2{2, 3}, "abcdef")
	expectPanic(t, "index out of range [5] with length 5", func() { xs.At(5) })
	expectPanic(t, "index out of range [2] with length 2", func() { arr.Take(xs, 2).At(2) })
	expectPanic(t, "[3] with length 3 on axis 1", func() { m.At(arr.Ix2{0, 3}) })
	expectPanic(t, "[0] with length 0", func() { arr.First(letters("")) })
	expectPanic(t, "[-1] with length 0", func() { arr.Last(letters("")) })
	expectPanic(t, "[-1] with length 5", func() { arr.Backpermute(xs, 1, func(int) int { return -1 }).At(0) })
	expectPanic(t, "negative length -1", func() { arr.Iota(-1) })
	expectPanic(t, "too large", func() { arr.Replicate(arr.Ix2{math.MaxInt, 2}, 0) })
	expectPanic(t, "has 1 elements, but its shape needs 2", func() { grid(2, "a") })
	expectPanic(t, "cannot reshape 5 elements", func() { arr.Reshape(xs, arr.Ix2{2, 3}) })
	expectPanic(t, "piece 1 has 1 elements", func() { arr.FromRows(arr.Generate(2, arr.Iota)) })
	expectPanic(t, "0 is not positive", func() { arr.EveryNth(xs, 0, 0) })
	expectPanic(t, "negative offset -1", func() { arr.EveryNth(xs, 1, -1) })
	expectPanic(t, "-2 is not positive", func() { arr.PadTo(xs, -2, "") })
	expectPanic(t, "cannot cut 5 elements into pieces of 2", func() { arr.SplitUp(xs, 2) })
	expectPanic(t, "cannot cut 5 elements into pieces of 3", func() { arr.Coalesce(xs, 3) })
	expectPanic(t, "into 2 equal pieces", func() { arr.BinSplit(xs, 1, arr.Reverse) })
	expectPanic(t, "depth -1", func() { arr.BinSplit(xs, -1, arr.Reverse) })
}
