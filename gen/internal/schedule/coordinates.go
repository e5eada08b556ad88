package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// IsCoordinate reports whether v is the index of a map or of a permute of rows, or has come of it by divisions alone.
// If their divisors are positive, it then lies between 0 and the index.
func (l *Launch) IsCoordinate(v *ir.Value) bool {
	if l.in.Op != ir.Map && l.TargetRow == nil {
		return false
	}
	for v.Is(ir.Quot) || v.Is(ir.Mod) || (v.Is(ir.Div) || v.Is(ir.Rem)) && l.FromHost(v.Def.Args[1]) {
		v = v.Def.Args[0]
	}
	return v == l.in.Region(ir.Source).Params[0] || l.in.Op == ir.Map && v == l.in.Region(ir.Sink).Params[0]
}

// MayShare reports whether a load is one of several from its array, in a map that computes its elements with no store between them.
// One load may then serve neighbouring elements.
func (l *Launch) MayShare(load *ir.Instr) bool {
	source := l.in.Region(ir.Source)
	return l.in.Op == ir.Map && source.Contains(load.Parent) &&
		!ir.Any(source.All(), func(in *ir.Instr) bool { return in.Op == ir.Loop || in.Op == ir.Store }) &&
		ir.Any(source.All(), func(in *ir.Instr) bool { return in != load && in.Op == ir.Load && in.Args[0] == load.Args[0] })
}

// Gathers reports whether a map's load finds the next element's at no fixed step, so that each index is computed afresh.
func (l *Launch) Gathers(load *ir.Instr) bool {
	strides := array.SpaceOf(l.kernel.Scratch(), l.in.Region(ir.Source)).MapOf(load.Args[1]).Strides
	return strides[len(strides)-1] == nil
}

// targetRow returns how many neighbouring elements a permute adds to neighbouring slots, as when it adds rows to a table, or nil.
func (l *Launch) targetRow() *ir.Value {
	if l.in.Op != ir.Permute || l.in.Region(ir.Combine) == nil || l.in.Region(ir.Source).Last().Op != ir.Yield {
		return nil
	}
	source := l.in.Region(ir.Source)
	s := array.SpaceOf(l.Invariants, source)
	inner := len(s.Axes) - 1
	if inner == 0 || !s.MapOf(source.Yields()[0]).IsUnit(inner) {
		return nil
	}
	return s.Axes[inner].Extent
}

// SuitsPatches reports whether a map has enough work that depends only on the place in a line, and can make its checks
// ahead of its loads. Without such work, a thread does better to read fewer lines.
func (l *Launch) SuitsPatches() bool {
	const leastShared, checkCost, longCall = 10, 3, 24
	source := l.in.Region(ir.Source)
	unfit := func(in *ir.Instr) bool {
		// So many copies of a long function would not fit the registers.
		return in.Op == ir.Loop || in.Op == ir.Call && ir.Cost(in.All()) >= longCall || !in.Op.IsPure() && !in.Op.IsControl() && in.Op != ir.Capacity
	}
	if l.in.IsBounded() || l.Polls || ir.Any(source.All(), unfit) {
		return false
	}
	ofPlace, shared := map[*ir.Value]bool{}, 0
	varies := func(v *ir.Value) bool { return !ofPlace[v] && !v.IsConst() && source.Contains(v.Home()) }
	for _, in := range source.Instrs {
		switch {
		case in.Op == ir.Mod && in.Args[0] == source.Params[0]:
			ofPlace[in.Results[0]] = true
		case ir.CanFault(in.All()):
			shared += checkCost
		case in.Op.IsScalar() && !slices.ContainsFunc(in.Args, varies):
			for _, v := range in.Results {
				ofPlace[v] = true
			}
			shared += ir.Cost(in.All())
		}
	}
	_, _, ahead := l.ChecksAhead()
	return shared >= leastShared && ahead
}

// ChecksAhead returns the conditions under which the source faults, and the code for them, if that needs no load and cannot trap.
func (l *Launch) ChecksAhead() (conditions []*ir.Value, code []*ir.Instr, ok bool) {
	source := l.in.Region(ir.Source)
	for _, in := range source.Instrs {
		if !ir.CanFault(in.All()) {
			continue
		}
		if in.Op != ir.If || in.Regions[0].Last().Op != ir.Fault {
			return nil, nil, false
		}
		conditions = append(conditions, in.Args[0])
	}
	code, ok = ir.Slice(conditions, func(v *ir.Value) bool { return v.Def == nil || !source.Contains(v.Home()) }, func(in *ir.Instr) bool {
		// A division by a reciprocal is only a product.
		return in.Op.IsScalar() && in.Speculable() || in.Op.IsDivision() && in.Args[1].Kind == ir.I64 && l.FromHost(in.Args[1])
	})
	return conditions, code, ok
}
