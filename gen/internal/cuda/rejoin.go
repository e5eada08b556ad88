package cuda

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// The lanes of a warp that leave a loop at different iterations meet again where all their paths do. If the
// loop can fault or give up, that is only the end of the function, and each group of lanes would run
// the rest of it alone. So those ways out go to the loop's end too, where the lanes wait for each other.

// needsRejoin reports whether a scope holds such a loop.
func (f *function) needsRejoin(scope *ir.Instr) bool {
	holds := func(test func(*ir.Instr) bool) bool { return ir.Any(scope.All(), test) }
	return !f.together && f.row == nil && !scope.Escapes() &&
		holds(func(in *ir.Instr) bool { return in.Op == ir.Loop }) &&
		holds(func(in *ir.Instr) bool { return in.Op == ir.Fault || in.Op == ir.Loop && polls(f.launch, in) }) &&
		lanesPart(scope)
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
		return slices.DeleteFunc(slices.Collect(in.All()), func(in *ir.Instr) bool { return in.Op == ir.If && in.Blocks[0].Last().Op == ir.Fault })
	}
	for _, in := range root.Parent.Instrs[:slices.Index(root.Parent.Instrs, root)+1] {
		markVarying(withoutChecks(in), varies)
	}
	return markVarying(withoutChecks(scope), varies)
}

// rejoined emits a scope that every lane leaves by its end.
func (f *function) rejoined(scope *ir.Instr) {
	f.need("ptx.cuh")
	label, outer := f.label(scope), f.rejoinsAt
	f.out.line("const u32 lanes_%s = converged_lanes(); bool abandons_%[1]s = false;", label)
	f.rejoinsAt = label
	f.labelled(scope, flow{scope, f.flow.continues, f.flow.breaks})
	f.rejoinsAt = outer
	f.out.line("rejoin(lanes_%s);", label)
	f.out.open("if (__builtin_expect(abandons_%s, false))", label)
	f.abandon()
	f.out.close("")
}
