package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// hoistShapeChecks moves each check of shapes that is the same for all elements to the host, and
// there before the launches, so that those too use one value for both lengths.
func hoistShapeChecks(u *Unit) {
	checks := u.Body.ShapeChecks()
	if len(checks) == 0 {
		return
	}
	onDevice := findTaint(u.Body).values
	// The host would have to launch a thread, or to wait, for a length in device memory.
	hostKnows := func(check *ir.Instr) bool {
		_, ok := ir.Slice(check.Uses(), func(v *ir.Value) bool { return !onDevice[v] && (v.Def == nil || !v.Def.Speculable()) }, (*ir.Instr).Speculable)
		return ok
	}
	for _, check := range checks {
		for check != nil && isInFunction(check) && (!check.Parent.Parent.IsLaunch() || hostKnows(check)) {
			check = u.LiftShapeCheck(check)
		}
		if check != nil && !isInFunction(check) && hostKnows(check) {
			moveUp(check)
		}
	}
	simplify(u)
}

func isInFunction(in *ir.Instr) bool {
	holder := in.Parent.Parent
	return holder != nil && (holder.Op.IsParallel() || isInFunction(holder))
}

// moveUp moves check, with the arithmetic that it needs, to just after the last branch or operand before it.
func moveUp(check *ir.Instr) {
	block := check.Parent
	var operands []*ir.Instr
	moved, _ := ir.Slice(check.Uses(), func(v *ir.Value) bool {
		stays := v.Home() != block || v.Def == nil || !v.Def.Speculable()
		if stays {
			operands = append(operands, v.Def)
		}
		return stays
	}, (*ir.Instr).Speculable)
	end := slices.Index(block.Instrs, check)
	start := end
	for ; start > 0; start-- {
		if in := block.Instrs[start-1]; in.Op == ir.If || in.Escapes() || slices.Contains(operands, in) {
			break
		}
	}
	var early, late []*ir.Instr
	for _, in := range block.Instrs[start:end] {
		if slices.Contains(moved, in) {
			early = append(early, in)
		} else {
			late = append(late, in)
		}
	}
	copy(block.Instrs[start:], slices.Concat(early, []*ir.Instr{check}, late))
}
