package trips

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// bisects reports whether a loop is a binary search, which goes on while low < high with one half of that range.
func bisects(loop *ir.Instr) bool {
	body := loop.Regions[0]
	at := slices.IndexFunc(body.Instrs, (*ir.Instr).Escapes)
	test, next := body.Instrs[max(at, 0)], body.Last()
	if test.Op != ir.If || !test.Args[0].Is(ir.Not) || !test.Args[0].Def.Args[0].Is(ir.Lt) || next.Target != loop || len(body.Jumps()[loop]) > 1 {
		return false
	}
	ends := test.Args[0].Def.Args[0].Def.Args
	low, high := slices.Index(body.Params, ends[0]), slices.Index(body.Params, ends[1])
	// Neither the sum of the ends nor their difference then overflows.
	if low < 0 || high < 0 || ends[0].Kind != ir.I64 || loop.Args[low].Range.Low < 0 || loop.Args[high].Range.High > math.MaxInt64/2 {
		return false
	}
	return isHalf(next.Args[low], next.Args[high], ends)
}

// isHalf reports whether a range is the part of ends before its middle, or the part after.
func isHalf(low, high *ir.Value, ends []*ir.Value) bool {
	if low.Is(ir.Select) && high.Is(ir.Select) && low.Def.Args[0] == high.Def.Args[0] {
		return isHalf(low.Def.Args[1], high.Def.Args[1], ends) && isHalf(low.Def.Args[2], high.Def.Args[2], ends)
	}
	return low == ends[0] && isMiddle(high, ends) || high == ends[1] && low.Is(ir.Add) && low.Def.Args[1].IsInt(1) && isMiddle(low.Def.Args[0], ends)
}

func isMiddle(v *ir.Value, ends []*ir.Value) bool {
	if sum := doubled(v); sum != nil {
		return sum.Is(ir.Add) && slices.Contains(sum.Def.Args, ends[0]) && slices.Contains(sum.Def.Args, ends[1])
	}
	if !v.Is(ir.Add) || v.Def.Args[0] != ends[0] {
		return false
	}
	length := doubled(v.Def.Args[1])
	return length != nil && length.Is(ir.Sub) && length.Def.Args[0] == ends[1] && length.Def.Args[1] == ends[0]
}

// doubled returns the value of which v is half, or nil.
func doubled(v *ir.Value) *ir.Value {
	if v = inAnySign(v); v.Is(ir.Shr) && v.Def.Args[1].IsInt(1) || (v.Is(ir.Div) || v.Is(ir.Quot)) && v.Def.Args[1].IsInt(2) {
		return inAnySign(v.Def.Args[0])
	}
	return nil
}

// inAnySign strips a conversion between the two kinds of 64-bit integer.
func inAnySign(v *ir.Value) *ir.Value {
	isWord := func(v *ir.Value) bool { return v.Kind == ir.I64 || v.Kind == ir.U64 }
	if v.Is(ir.Convert) && isWord(v) && isWord(v.Def.Args[0]) {
		return v.Def.Args[0]
	}
	return v
}
