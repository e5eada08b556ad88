package operators

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

type segment[T int8 | int32 | float32] struct{ best, prefix, suffix, total T }

func segmentOf[T int8 | int32 | float32](x T) segment[T] {
	return segment[T]{max(x, 0), max(x, 0), max(x, 0), x}
}

func (a segment[T]) join(b segment[T]) segment[T] {
	return segment[T]{max(a.best, b.best, a.suffix+b.prefix), max(a.prefix, a.total+b.prefix), max(b.suffix, a.suffix+b.total), a.total + b.total}
}

//gpugen:kernel
func maxSegment(xs arr.Vec[int32]) int32 {
	return arr.Fold(arr.Map(xs, segmentOf), segment[int32]{}, segment[int32].join).best
}

//gpugen:kernel
func maxSegmentOfBytes(xs arr.Vec[int8]) int8 {
	return arr.Fold(arr.Map(xs, segmentOf), segment[int8]{}, segment[int8].join).best
}

//gpugen:kernel
func accumulatedMaxSegment(xs floats) float32 {
	type s = segment[float32]
	return arr.Accumulate(xs, s{}, func(a s, x float32) s { return a.join(segmentOf(x)) }, s.join).best
}

//gpugen:kernel
func nonEmptyMaxSegment(xs floats) float32 {
	type s = segment[float32]
	return arr.Accumulate(xs, s{-1e30, -1e30, -1e30, 0}, func(a s, x float32) s { return a.join(s{x, x, x, x}) }, s.join).best
}

// Refused: not associative
//
//gpugen:kernel
func maxSegmentWithWrongSuffix(xs arr.Vec[int32]) int32 {
	return arr.Fold1(arr.Map(xs, segmentOf), func(a, b segment[int32]) segment[int32] {
		joined := a.join(b)
		joined.suffix = max(b.suffix, a.suffix+b.suffix)
		return joined
	}).best
}

//gpugen:kernel
func maxProduct(xs arr.Vec[int32]) [2]int32 {
	return arr.Fold1(arr.Map(xs, func(x int32) [2]int32 { return [2]int32{max(x, -x), max(x, -x)} }),
		func(a, b [2]int32) [2]int32 { return [2]int32{a[0] * b[0], max(a[1], a[0]*b[1])} })
}

type hit struct {
	score float32
	id    int32
}

func hits(scores floats) arr.Vec[hit] {
	return arr.MapIndexed(scores, func(i int, s float32) hit { return hit{s, int32(i)} })
}

func higher(a, b hit) hit {
	if b.score > a.score {
		return b
	}
	return a
}

func (a hit) beats(b hit) bool { return a.score > b.score || a.score == b.score && a.id < b.id }

//gpugen:kernel
func argMax(scores floats) hit { return arr.Fold(hits(scores), hit{f32.Inf(-1), -1}, higher) }

//gpugen:kernel
func argMaxOfRoots(scores floats) hit {
	return arr.Fold1(hits(arr.Map(scores, func(x float32) float32 { return f32.Sqrt(x*x + 1) })), higher)
}

// Refused: not associative
//
//gpugen:kernel
func argMaxOrLesserIndex(scores floats) hit {
	return arr.Fold1(hits(scores), func(a, b hit) hit {
		if b.score > a.score+1 || b.id < a.id {
			return b
		}
		return a
	})
}

type top [10]hit

func noHits() (t top) {
	for i := range t {
		t[i] = hit{f32.Inf(-1), math.MaxInt32}
	}
	return t
}

func (t top) insert(h hit) top {
	if !h.beats(t[len(t)-1]) {
		return t
	}
	for i := range t {
		if h.beats(t[i]) {
			t[i], h = h, t[i]
		}
	}
	return t
}

func (t top) merge(other top) top {
	for _, h := range other {
		t = t.insert(h)
	}
	return t
}

//gpugen:kernel
func topTen(scores floats) top { return arr.Accumulate(hits(scores), noHits(), top.insert, top.merge) }

//gpugen:kernel
func topTenByFold(scores floats) top {
	return arr.Fold1(arr.Map(hits(scores), noHits().insert), top.merge)
}

// The fault shows only once a list is full.
//
// Refused: accumulates
//
//gpugen:kernel
func topTenMergingNine(scores floats) top {
	return arr.Accumulate(hits(scores), noHits(), top.insert, func(a, b top) top {
		for i := range len(b) - 1 {
			a = a.insert(b[i])
		}
		return a
	})
}

// The operator indexes at run time, which keeps its arrays in a thread's memory.
//
//gpugen:kernel
func topByCursors(xs ints) [24]int {
	single := func(x int) (t [24]int) {
		t[0] = max(x, 0)
		return t
	}
	return arr.Fold1(arr.Map(xs, single), func(a, b [24]int) (c [24]int) {
		for i, j := 0, 0; i+j < len(c); {
			if a[i] >= b[j] {
				c[i+j] = a[i]
				i++
			} else {
				c[i+j] = b[j]
				j++
			}
		}
		return c
	})
}

type flagged struct {
	starts bool
	sum    int
}

//gpugen:kernel
func segmentedSum(xs arr.Vec[flagged]) arr.Vec[flagged] {
	return arr.ScanL1(xs, func(a, b flagged) flagged {
		if b.starts {
			return b
		}
		return flagged{a.starts, a.sum + b.sum}
	})
}

// Refused: not associative
//
//gpugen:kernel
func segmentedSumLosingFlags(xs arr.Vec[flagged]) arr.Vec[flagged] {
	return arr.ScanL1(xs, func(a, b flagged) flagged {
		if b.starts {
			return b
		}
		return flagged{b.starts, a.sum + b.sum}
	})
}

type keyed struct{ key, sum int }

func sumWhileSameKey(a, b keyed) keyed {
	if a.key != b.key {
		return b
	}
	return keyed{b.key, a.sum + b.sum}
}

// Refused: not associative
//
//gpugen:kernel
func sumByUnsortedKey(xs arr.Vec[keyed]) arr.Vec[keyed] { return arr.ScanL1(xs, sumWhileSameKey) }

//gpugen:kernel
func sumBySortedKey(xs arr.Vec[keyed]) arr.Vec[keyed] {
	return arr.ScanL1(arr.SortBy(xs, func(x keyed) int { return x.key }), sumWhileSameKey)
}

//gpugen:kernel
func sumByPosition(xs ints) arr.Vec[keyed] {
	return arr.ScanL1(arr.MapIndexed(xs, func(i, x int) keyed { return keyed{i / 5, x} }), sumWhileSameKey)
}

// Boyer and Moore's vote finds a majority under any grouping, but its count differs.
//
// Refused: not associative
//
//gpugen:kernel
func majority(xs ints) keyed {
	return arr.Fold1(arr.Map(xs, func(x int) keyed { return keyed{x, 1} }), func(a, b keyed) keyed {
		switch {
		case a.key == b.key:
			return keyed{a.key, a.sum + b.sum}
		case a.sum >= b.sum:
			return keyed{a.key, a.sum - b.sum}
		}
		return keyed{b.key, b.sum - a.sum}
	})
}

type brackets struct{ closed, opened int }

//gpugen:kernel
func matchedBrackets(text arr.Vec[byte]) brackets {
	return arr.Fold(arr.Map(text, func(c byte) (b brackets) {
		switch c {
		case '(':
			b.opened = 1
		case ')':
			b.closed = 1
		}
		return b
	}), brackets{}, func(a, b brackets) brackets {
		matched := min(a.opened, b.closed)
		return brackets{a.closed + b.closed - matched, a.opened + b.opened - matched}
	})
}

// The elements are zero but for two characters, which only the source's code names.
//
// Refused: not associative
//
//gpugen:kernel
func depthOfBrackets(text arr.Vec[byte]) int {
	return arr.Fold(arr.Map(text, func(c byte) int {
		switch c {
		case '(':
			return 1
		case ')':
			return -1
		}
		return 0
	}), 0, func(a, b int) int { return max(a+b, 0) })
}

//gpugen:kernel
func automaton(steps arr.Vec[[4]uint8]) [4]uint8 {
	return arr.Fold1(steps, func(f, g [4]uint8) (h [4]uint8) {
		for state := range h {
			h[state] = g[f[state]]
		}
		return h
	})
}
