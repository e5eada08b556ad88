package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// OftenDividesZero reports whether a float division's dividend is zero wherever a mask or a clamp says so.
// A GPU divides a zero several times more slowly than another number.
func OftenDividesZero(division *ir.Instr) bool {
	const deepest = 4
	var masked func(v *ir.Value, depth int) bool
	masked = func(v *ir.Value, depth int) bool {
		switch {
		case v.Def == nil || !v.Kind.IsFloat() || depth > deepest:
			return false
		case v.Is(ir.Select) || v.Is(ir.Max) || v.Is(ir.Min):
			return slices.ContainsFunc(v.Def.Args, (*ir.Value).IsConst)
		}
		return v.Def.Op.IsScalar() && slices.ContainsFunc(v.Def.Args, func(arg *ir.Value) bool { return masked(arg, depth+1) })
	}
	return division.Op == ir.Div && division.Results[0].Kind == ir.F32 && masked(division.Args[0], 0)
}
