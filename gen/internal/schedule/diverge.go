package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// RowsDiverge reports whether the rows of a nest may differ in which of its passes they reach, or how often.
func (l *Launch) RowsDiverge() bool {
	body := l.in.Region(ir.Body)
	varies := map[*ir.Value]bool{body.Params[0]: true}
	for _, root := range body.Instrs {
		instrs := []*ir.Instr{root}
		if len(root.Regions) > 0 && !root.Op.IsParallel() {
			for _, region := range root.Regions[0].HostRegions() {
				instrs = append(instrs, region.Instrs...)
			}
		}
		meetsOrLeaves := slices.ContainsFunc(instrs, func(in *ir.Instr) bool { return in.Op.IsParallel() || in.Op == ir.Fault || l.polls(in) })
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

// The lanes of a warp that leave a loop at different iterations meet again where all their paths do. If the
// loop can fault or give up, that is only the end of the function, and each group of lanes would run
// the rest of it alone. So those ways out go to the loop's end too, where the assembler then lets the lanes meet.

// NeedsRejoin reports whether a scope holds such a loop.
func (l *Launch) NeedsRejoin(scope *ir.Instr) bool {
	holds := func(test func(*ir.Instr) bool) bool { return ir.Any(scope.All(), test) }
	return !scope.Escapes() &&
		holds(func(in *ir.Instr) bool { return in.Op == ir.Loop }) &&
		holds(func(in *ir.Instr) bool { return in.Op == ir.Fault || in.Op == ir.Loop && l.polls(in) }) &&
		lanesPart(scope)
}

// RejoinsInLoop reports whether a loop holds such a scope. So much is then live that the assembler would rather spill than have fewer warps.
func (l *Launch) RejoinsInLoop() bool {
	rejoins := func(in *ir.Instr) bool { return in.Op == ir.Scope && l.NeedsRejoin(in) }
	return ir.Any(l.in.All(), func(in *ir.Instr) bool {
		return in.Op == ir.Loop && ir.Any(in.All(), rejoins)
	})
}

// lanesPart reports whether threads may take different ways through a scope, faults aside.
func lanesPart(scope *ir.Instr) bool {
	root := scope
	for root.Parent.Parent != nil && !root.Parent.Parent.Op.HasFunctions() {
		root = root.Parent.Parent
	}
	varies := map[*ir.Value]bool{}
	for _, param := range root.Parent.Params {
		varies[param] = true
	}
	withoutChecks := func(in *ir.Instr) []*ir.Instr {
		return slices.DeleteFunc(slices.Collect(in.All()), func(in *ir.Instr) bool { return in.Op == ir.If && in.Regions[0].Last().Op == ir.Fault })
	}
	for _, in := range root.Parent.Instrs[:slices.Index(root.Parent.Instrs, root)+1] {
		markVarying(withoutChecks(in), varies)
	}
	return markVarying(withoutChecks(scope), varies)
}
