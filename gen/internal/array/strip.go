package array

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A Term is a float that a function of one index loads, or the product of two factors. Vector code can compute a strip of such terms.
type Term struct {
	// Loads are the factors that move to the next element with each index. There is at least one.
	Loads []*ir.Instr
	// Scale is the factor that ignores the index, or nil.
	Scale *ir.Value

	function *ir.Block
}

// AtStart builds the array and the index of each load, and then the scale, for index 0.
func (t Term) AtStart(b *ir.Builder) (operands []*ir.Value) {
	c := ir.NewCopier(b)
	c.Inline(t.function, b.Int(0))
	for _, load := range t.Loads {
		operands = append(operands, c.Values(load.Args)...)
	}
	if t.Scale != nil {
		operands = append(operands, c.Value(t.Scale))
	}
	return operands
}

// Sum builds the sum of the first count > 0 terms, which have no scale.
func (t Term) Sum(b *ir.Builder, count *ir.Value) *ir.Value {
	name := [...]string{1: "Sum", 2: "Dot"}[len(t.Loads)]
	return b.Produce(ir.Strip, ir.Attrs{Text: name}, b.NewValue(t.function.Gives[0]), append([]*ir.Value{count}, t.AtStart(b)...)...)
}

// TermOf analyses what a function block yields.
func TermOf(k *ir.Kernel, function *ir.Block) (t Term, ok bool) {
	factors := function.Yields()
	if len(factors) != 1 || !factors[0].Kind.IsFloat() ||
		slices.ContainsFunc(function.Instrs, func(in *ir.Instr) bool { return !in.Op.IsPure() && in.Op != ir.Yield }) {
		return t, false
	}
	if factors[0].Is(ir.Mul) || factors[0].Is(ir.MulExact) {
		factors = factors[0].Def.Args
	}
	s := NewSpace(k.Scratch(), function)
	t.function = function
	for _, v := range factors {
		switch {
		case v.Is(ir.Load) && v.Def.Args[0].Is(ir.Scan) && !v.Def.Args[0].Def.IsLaunch():
			// A thread computes its scan as it is read.
			return t, false
		case s.MapOf(v).Ignores(0):
			t.Scale = v
		case v.Is(ir.Load) && len(v.Def.Results) == 1 && s.outside(v.Def.Args[0]) && s.MapOf(v.Def.Args[1]).IsUnit(0):
			t.Loads = append(t.Loads, v.Def)
		default:
			return t, false
		}
	}
	return t, t.Loads != nil
}
