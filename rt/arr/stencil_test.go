package arr_test

import (
	"fmt"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
)

// around spells out a window from radius to the left to radius to the right.
func around(radius int) func(arr.Window[int, string]) string {
	return func(w arr.Window[int, string]) (seen string) {
		for offset := -radius; offset <= radius; offset++ {
			seen += w.At(offset)
		}
		return seen
	}
}

func TestBoundaries(t *testing.T) {
	for name, c := range map[string]struct {
		edge       arr.Boundary[int, string]
		three, one string
	}{
		"Clamp":    {arr.Clamp[int, string], "aaaaaaaabcccccc", "aaaaa"},
		"Mirror":   {arr.Mirror[int, string], "bcbabcbabcbabcb", "aaaaa"},
		"Wrap":     {arr.Wrap[int, string], "cabcabcabcabcab", "aaaaa"},
		"Zero":     {arr.Zero[int, string], "abc", "a"},
		"Constant": {arr.Constant[int]("."), ".......abc.....", "..a.."},
		"own":      {func(_ arr.Vec[string], i int) string { return fmt.Sprint(i) }, "-7-6-5-4-3-2-1abc34567", "-2-1a12"},
	} {
		t.Run(name, func(t *testing.T) {
			expectValue(t, arr.Stencil(letters("abc"), c.edge, around(7)).At(0), c.three)
			expect(t, arr.Stencil(letters("a"), c.edge, around(2)), "1 ["+c.one+"]")
			expect(t, arr.Stencil(letters(""), c.edge, around(2)), "0 []")
		})
	}
}

func TestStencilFoldsEachAxisApart(t *testing.T) {
	upRight := func(w arr.Window[arr.Ix2, string]) string { return w.At(arr.Ix2{-1, 1}) }
	m := grid(arr.Ix2{2, 3}, "abcdef")
	expect(t, arr.Stencil(m, arr.Wrap, upRight), "[2 3] [e f d b c a]")
	expect(t, arr.Stencil(m, arr.Clamp, upRight), "[2 3] [b c c b c c]")
	expect(t, arr.Stencil(grid(arr.Ix2{1, 2}, "ab"), arr.Zero, arr.Window[arr.Ix2, string].Index), "[1 2] [[0 0] [0 1]]")
}

func TestStencil2KeepsEachArraysOwnEdge(t *testing.T) {
	next := func(x, y arr.Window[int, string]) string { return x.At(1) + y.At(1) }
	expect(t, arr.Stencil2(letters("abc"), arr.Clamp, letters("xyz"), arr.Wrap, next), "3 [by cz cx]")
	expectPanic(t, "shapes differ: 4 and 3", func() { arr.Stencil2(letters("abcd"), arr.Clamp, letters("xyz"), arr.Wrap, next) })
}
