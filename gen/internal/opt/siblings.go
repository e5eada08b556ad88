package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// fuseSiblings merges independent folds, or maps, that walk the same indices of a common array, or of none.
func fuseSiblings(u *Unit) { mergeEverySibling(u, ir.Fold, ir.Map) }

func fuseSiblingFolds(u *Unit) { mergeEverySibling(u, ir.Fold) }

func mergeEverySibling(u *Unit, ops ...ir.Op) {
	rewriteUntilSteady(u, func() bool {
		launches := slices.DeleteFunc(u.Launches(), func(in *ir.Instr) bool { return !slices.Contains(ops, in.Op) })
		for i, first := range launches {
			for _, second := range launches[i+1:] {
				if areSiblings(first, second) && bringTogether(first, second) {
					mergeSiblings(u, first, second)
					return true
				}
			}
		}
		return false
	})
}

func areSiblings(first, second *ir.Instr) bool {
	// A wider element would cost more in registers than the shared pass saves.
	const widest = 128
	if first.Op != second.Op || first.Parent != second.Parent || first.Guards && !first.IsSingle() ||
		!slices.Equal(first.Extents(), second.Extents()) || first.Region(ir.Setup) != nil || second.Region(ir.Setup) != nil {
		return false
	}
	if storesUnfrozen(first) || storesUnfrozen(second) || first.Optional || second.Optional {
		return false
	}
	firstUses, secondUses := first.Uses(), second.Uses()
	if slices.ContainsFunc(secondUses, func(v *ir.Value) bool { return v.Def == first }) {
		return false
	}
	shareArray := slices.ContainsFunc(firstUses, func(v *ir.Value) bool { return v.Kind == ir.Array && slices.Contains(secondUses, v) })
	width := func(in *ir.Instr) int { return ir.PackedSize(ir.Kinds(in.Region(ir.Sink).Params[1:])) }
	return first.IsSingle() || (shareArray || !readsMemory(first) && !readsMemory(second)) && width(first)+width(second) <= widest
}

// storesUnfrozen reports whether a launch came from a ForAll, whose stores or checks have no result to keep them in order.
func storesUnfrozen(launch *ir.Instr) bool { return len(launch.Results) == 0 && !launch.Guards }

// runInSink leaves a single-thread launch with an empty source. A sink runs even after a fault in
// the source, so whatever relies on a check must share its region.
func runInSink(u *Unit, launch *ir.Instr) {
	c := ir.NewCopier(u.Scratch())
	c.Pos = launch.Pos
	sink := c.Function(ir.Sink, c.Params(ir.I64), func() []*ir.Value {
		if values := c.Inline(launch.Region(ir.Source), c.Int(0)); !c.Ended() {
			c.Inline(launch.Region(ir.Sink), append([]*ir.Value{c.Int(0)}, values...)...)
		}
		return nil
	})
	launch.SetRegion(c.Function(ir.Source, c.Params(ir.I64), func() []*ir.Value { return nil }))
	launch.SetRegion(sink)
}

func mergeSiblings(u *Unit, first, second *ir.Instr) {
	if first.Guards {
		runInSink(u, first)
		runInSink(u, second)
	}
	first.Guards, first.Seeded = first.Guards || second.Guards, first.Seeded && second.Seeded
	var merged []*ir.Region
	for _, region := range first.Regions {
		merged = append(merged, mergeFunctions(u, region, second.Region(region.Role)))
	}
	for _, region := range merged {
		first.SetRegion(region)
	}
	absorb(first, second)
	if !first.IsSingle() {
		u.remark(second.Pos, "this %v shares one pass with an earlier one over the same array", first.Op)
	}
}

// mergeFunctions returns the function that does what both do.
func mergeFunctions(u *Unit, first, second *ir.Region) *ir.Region {
	c := ir.NewCopier(u.Scratch())
	c.Pos = first.Parent.Pos
	return sideBySide(c, first, second)
}
