package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// flattenBranches computes both ways of a map's short branches, if several of them load, as the taps of a padded filter do.
// A thread then has all the loads in flight, and makes just once those that its elements share.
func flattenBranches(u *Unit) {
	const leastBranches = 3
	changed := false
	for _, launch := range u.Launches() {
		if launch.Op != ir.Map || launch.IsSingle() || ir.Cost(launch.All()) >= 2*ir.LoopCost {
			continue
		}
		source := launch.Region(ir.Source)
		branches := slices.DeleteFunc(slices.Clone(source.Instrs), func(in *ir.Instr) bool { return !isShortLoadingBranch(launch, in) })
		if len(branches) < leastBranches || ir.Any(source.All(), func(in *ir.Instr) bool { return in.Op == ir.Loop }) {
			continue
		}
		for _, scope := range branches {
			u.ReplaceInstr(scope, func(b *ir.Builder) []*ir.Value { return flatten(ir.NewCopier(b), scope, b.Boolean(true)) })
		}
		changed = true
	}
	if changed {
		simplify(u)
	}
}

func isShortLoadingBranch(launch, scope *ir.Instr) bool {
	const mostCost = 40
	loads, cost := false, 0
	for in := range scope.All() {
		switch {
		case onlyFaults(in) || in != scope && onlyFaults(in.Parent.Parent):
			continue
		case in.Op == ir.Load && !launch.Contains(in.Args[0].Home()):
			loads = true
		case in.Op == ir.Scope && (in.Escapes() || slices.Contains(ir.Kinds(in.Results), ir.Array)):
			return false
		case in.Op != ir.Scope && in.Op != ir.If && in.Op != ir.Exit && !in.Speculable():
			return false
		}
		if in.Op.IsPure() {
			cost += ir.Cost(in.All())
		}
	}
	return scope.Op == ir.Scope && loads && cost <= mostCost
}

// onlyFaults reports whether in is a branch that only faults.
func onlyFaults(in *ir.Instr) bool {
	return in.Op == ir.If && in.Regions[0].Last().Op == ir.Fault && !ir.Any(in.All(), func(part *ir.Instr) bool { return part.Op == ir.Exit || part.Op == ir.Loop })
}

// flatten returns the results of a scope that runs only where guard holds. Elsewhere they mean nothing.
func flatten(c *ir.Copier, scope *ir.Instr, guard *ir.Value) (results []*ir.Value) {
	var walk func(instrs []*ir.Instr, guard *ir.Value)
	walk = func(instrs []*ir.Instr, guard *ir.Value) {
		for _, in := range instrs {
			if c.Ended() {
				return
			}
			switch {
			case onlyFaults(in):
				c.LocateAt(in)
				c.If(c.Binary(ir.And, guard, c.Value(in.Args[0])), func() { c.Instrs(in.Regions[0].Instrs) })
			case in.Op == ir.If:
				walk(in.Regions[0].Instrs, c.Binary(ir.And, guard, c.Value(in.Args[0])))
				guard = c.Binary(ir.And, guard, c.Unary(ir.Not, c.Value(in.Args[0])))
			case in.Op == ir.Scope:
				c.Bind(in.Results, flatten(c, in, guard))
			case in.Op == ir.Load:
				c.LocateAt(in)
				c.Bind(in.Results, loadNearest(c.Builder, c.Value(in.Args[0]), c.Value(in.Args[1])))
			case in.Op == ir.Exit && results == nil:
				results = c.Values(in.Args)
			case in.Op == ir.Exit:
				for i, v := range c.Values(in.Args) {
					results[i] = c.Select(guard, v, results[i])
				}
			default:
				c.Instr(in)
			}
		}
	}
	walk(scope.Regions[0].Instrs, guard)
	return results
}

// loadNearest is safe at any index.
func loadNearest(b *ir.Builder, array, index *ir.Value) []*ir.Value {
	length := b.Convert(ir.U64, b.Produce(ir.Capacity, ir.Attrs{}, b.Ranged(ir.StoredLengths), array))
	return b.Choose(b.Binary(ir.Eq, length, b.Zero(ir.U64)), func() []*ir.Value { return b.Zeros(array.Fields) }, func() []*ir.Value {
		last := b.Binary(ir.Sub, length, b.Integer(ir.U64, 1))
		return b.Load(array, b.Convert(ir.I64, b.Binary(ir.Min, b.Convert(ir.U64, index), last)))
	})
}
