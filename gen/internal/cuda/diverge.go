package cuda

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// rowsDiverge reports whether the rows of a nest may differ in which of its passes they reach, or how often.
func (p *program) rowsDiverge() bool {
	body := p.launch.Block(ir.Body)
	varies := map[*ir.Value]bool{body.Params[0]: true}
	for _, root := range body.Instrs {
		instrs := []*ir.Instr{root}
		if len(root.Blocks) > 0 && !root.Op.IsParallel() {
			for _, block := range root.Blocks[0].HostBlocks() {
				instrs = append(instrs, block.Instrs...)
			}
		}
		meetsOrLeaves := slices.ContainsFunc(instrs, func(in *ir.Instr) bool { return in.Op.IsParallel() || in.Op == ir.Fault || polls(p.launch, in) })
		if markVarying(instrs, varies) && meetsOrLeaves {
			return true
		}
	}
	return false
}

// markVarying adds the values of instrs that may differ between rows, and reports whether one decides a branch.
func markVarying(instrs []*ir.Instr, varies map[*ir.Value]bool) (branches bool) {
	mark := func(values ...*ir.Value) {
		for _, v := range values {
			varies[v] = true
		}
	}
	carry := func(to *ir.Instr, values []*ir.Value) {
		for i, v := range values {
			if branches || varies[v] {
				mark(to.Carried()[i])
			}
		}
	}
	for known, branched := -1, false; known != len(varies) || branched != branches; {
		known, branched = len(varies), branches
		for _, in := range instrs {
			switch {
			case in.Op == ir.If:
				branches = branches || varies[in.Args[0]]
			case in.Op == ir.Loop:
				carry(in, in.Args)
			case in.Target != nil:
				carry(in.Target, in.Args)
			case in.Op == ir.Scope:
			// What a pass gives, or an array of the row's own holds, is taken to differ.
			case !in.Op.IsPure() || slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return varies[v] }):
				mark(in.Results...)
			}
		}
	}
	return branches
}
