package arr_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
)

func TestPermuteAndItsKin(t *testing.T) {
	defaults := vec(100, 200, 300)
	byParity := func(i int) (int, bool) { return i % 2, i != 3 }
	expect(t, arr.Permute(defaults, arr.Iota(6), byParity, arr.Add), "3 [106 206 300]")
	expect(t, arr.Permute(defaults, arr.Iota(6), func(int) (int, bool) { return 99, false }, arr.Add), "3 [100 200 300]")
	expect(t, arr.Scatter(grid(arr.Ix2{2, 2}, "...."), vec(arr.Ix2{1, 0}, arr.Ix2{0, 1}), letters("ab")), "[2 2] [. b a .]")
	expectPanic(t, "shapes differ: 1 and 3", func() { arr.Scatter(letters("..."), vec(0), letters("abc")) })
	expect(t, arr.Histogram(4, vec[uint8](3, 0, 3, 1)), "4 [1 1 0 2]")
	expect(t, arr.Histogram(0, vec[int]()), "0 []")

	expectPanic(t, "[3] with length 3", func() { arr.Scatter(defaults, vec(3), vec(0)) })
	expectPanic(t, "[2] with length 2 on axis 1", func() {
		arr.Scatter(grid(arr.Ix2{2, 2}, "...."), vec(arr.Ix2{0, 2}), letters("a"))
	})
	expectPanic(t, "[-1] with length 3", func() {
		arr.Permute(defaults, defaults, func(int) (int, bool) { return -1, true }, arr.Add)
	})
	expectPanic(t, "[-1] with length 4", func() { arr.Histogram(4, vec[int8](-1)) })
}

func TestFilterAndPartitionAreStable(t *testing.T) {
	vowel := func(s string) bool { return strings.Contains("aeiou", s) }
	expect(t, arr.Filter(grid(arr.Ix2{2, 4}, "outdated"), vowel), "4 [o u a e]")
	yes, no := arr.Partition(letters("outdated"), vowel)
	expect(t, yes, "4 [o u a e]")
	expect(t, no, "4 [t d t d]")
}

func TestSortIsStable(t *testing.T) {
	expect(t, arr.Sort(vec(1, 0, math.NaN(), math.Copysign(0, -1), math.Inf(-1), 0)), "6 [NaN -Inf 0 -0 0 1]")
	var want []int
	for residue := range 7 {
		for i := residue; i < 100; i += 7 {
			want = append(want, i)
		}
	}
	expectElements(t, arr.SortBy(arr.Iota(100), func(i int) int8 { return int8(i%7 - 3) }), want)
}

func TestExpand(t *testing.T) {
	length := func(s string) int { return len(s) }
	prefix := func(s string, j int) string { return s[:j+1] }
	expect(t, arr.Expand(vec("", "abc", "", "d"), length, prefix), "4 [a ab abc d]")
	expectPanic(t, "negative length -1", func() { arr.Expand(vec("a"), func(string) int { return -1 }, prefix) })
}
