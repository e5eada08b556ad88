package arr_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
)

func TestPushArrays(t *testing.T) {
	p := arr.Append(arr.ToPush[arr.Block](letters("abc")), arr.PushOne[arr.Block]("d"))
	expectValue(t, p.Len(), 4)
	expect(t, arr.Force(arr.MapPush(p, strings.ToUpper)), "4 [A B C D]")
	expect(t, arr.Force(arr.PermutePush(p, func(i int) int { return (i + 1) % 4 })), "4 [d a b c]")
	expect(t, arr.Force(arr.Push[arr.Grid, int]{}), "0 []")
	for _, perThread := range []int{1, 2, 9} {
		expect(t, arr.Load(letters("abcde"), perThread), "5 [a b c d e]")
		expect(t, arr.Force(arr.Store(letters("abcde"), perThread)), "5 [a b c d e]")
	}
}

func reversed[L arr.Level](xs arr.Vec[string]) arr.Push[L, string] {
	return arr.ToPush[L](arr.Reverse(xs))
}

func TestJoiningPieces(t *testing.T) {
	xs := letters("abcdef")
	pieces := arr.SplitUp(xs, 3)
	forWarps, forThreads := arr.Map(pieces, reversed[arr.Warp]), arr.Map(pieces, reversed[arr.Thread])
	for _, joined := range []arr.Push[arr.Block, string]{
		arr.Concat(forWarps),
		arr.Distribute(2, forWarps.At),
		arr.ConcatMap(pieces, reversed[arr.Warp]),
		arr.SplitMap(xs, 3, reversed[arr.Warp]),
		arr.ThreadConcat[arr.Block](forThreads),
		arr.ThreadDistribute[arr.Block](2, forThreads.At),
		arr.SeqConcat(arr.Map(pieces, reversed[arr.Block])),
		arr.SeqDistribute(2, arr.Map(pieces, reversed[arr.Block]).At),
	} {
		expect(t, arr.Force(joined), "6 [c b a f e d]")
	}
	expect(t, arr.Force(arr.Interleave(forWarps)), "6 [c f b e a d]")
	expect(t, arr.Force(arr.InterleaveMap(pieces, reversed[arr.Thread])), "6 [c f b e a d]")
	expect(t, arr.Force(arr.CoalesceMap(xs, 3, reversed[arr.Block])), "6 [e f c d a b]")
	expect(t, arr.Force(arr.SplitMap(letters(""), 3, reversed[arr.Block])), "0 []")
}

func TestSizesInPlainGo(t *testing.T) {
	expectValue(t, arr.Tunable("tile", 16, 8, 32), 16)
	expectValue(t, arr.MaxBlockSize(), 1024)
	expectValue(t, arr.MaxSharedBytes(), 49152)
}

func TestMisuseOfPushArrays(t *testing.T) {
	p := arr.ToPush[arr.Warp](arr.Iota(3))
	expectPanic(t, "not one-to-one on 3 elements", func() { arr.Force(arr.PermutePush(p, func(int) int { return 0 })) })
	expectPanic(t, "[3] with length 3", func() { arr.Force(arr.PermutePush(p, func(i int) int { return i + 1 })) })
	expectPanic(t, "too large", func() { arr.Append(p, arr.ToPush[arr.Warp](arr.Iota(math.MaxInt))) })
	expectPanic(t, "0 is not positive", func() { arr.Load(arr.Iota(3), 0) })
	expectPanic(t, "piece 1 has 1 elements", func() {
		arr.Force(arr.ConcatMap(arr.Generate(2, arr.Iota), arr.ToPush[arr.Block, int]))
	})
}
