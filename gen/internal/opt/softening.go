package opt

import (
	"github.com/gpugen/gpugen/analysis"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// softenedRoots finds the inverse roots, in function, of squares plus a term that the host knows. It returns them with the
// condition under which no such term is subnormal or less. Then neither is the sum, and a root is one instruction instead of four.
func (n *nest) softenedRoots(function *ir.Block) (roots []*ir.Instr, normal *ir.Value) {
	const leastNormal = 0x1p-126
	normal = n.Boolean(true)
	for in := range function.All() {
		if in.Op != ir.Call || in.Text != analysis.F32Path+".Rsqrt" || !ir.DependsOn(in.Args, function.Params[0]) {
			continue
		}
		if terms, ok := n.besideSquares(in.Args[0]); ok && len(terms) == 1 {
			roots = append(roots, in)
			normal = n.Binary(ir.And, normal, n.Binary(ir.Lt, n.Float(ir.F32, leastNormal), ir.Hoist(n.Builder, terms[0], n.outside)))
		}
	}
	return roots, normal
}

// besideSquares returns the terms of a sum that the host knows, and whether all its other terms are squares.
func (n *nest) besideSquares(sum *ir.Value) (known []*ir.Value, ok bool) {
	switch {
	case n.onHost(sum):
		return []*ir.Value{sum}, true
	case (sum.Is(ir.Mul) || sum.Is(ir.MulExact)) && sum.Def.Args[0] == sum.Def.Args[1]:
		if n.onHost(sum.Def.Args[0]) {
			known = []*ir.Value{sum}
		}
		return known, true
	case !sum.Is(ir.Add):
		return nil, false
	}
	// A long chain that uses each sum twice would take exponential time.
	left, right := sum.Def.Args[0], sum.Def.Args[1]
	if left.Is(ir.Add) && right.Is(ir.Add) {
		return nil, false
	}
	first, leftOK := n.besideSquares(left)
	second, rightOK := n.besideSquares(right)
	return append(first, second...), leftOK && rightOK
}

// onHost reports whether the host has v without waiting for the device.
func (n *nest) onHost(v *ir.Value) bool {
	if v.IsConst() || !n.outside(v) {
		return v.IsConst()
	}
	_, known := ir.Slice([]*ir.Value{v}, func(v *ir.Value) bool { return v.Owner == n.Body }, (*ir.Instr).Speculable)
	return known
}
