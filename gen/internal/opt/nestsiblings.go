package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// mergeFolds makes one fold of two in the row that are independent and read the same elements. It reports whether there were such.
func (n *nest) mergeFolds(u *Unit) bool {
	folds := slices.DeleteFunc(slices.Clone(n.inner), func(in *ir.Instr) bool { return in.Op != ir.Fold || ir.CanFault(in.All()) })
	for i, first := range folds {
		for _, second := range folds[i+1:] {
			if n.suitOnePass(first, second) && bringTogether(first, second) {
				mergeSiblings(u, first, second)
				return true
			}
		}
	}
	return false
}

func (n *nest) suitOnePass(first, second *ir.Instr) bool {
	// A wider total would leave the row's threads too few registers.
	const widest = 32
	commutes := func(fold *ir.Instr) bool { return n.Commutes(fold.Region(ir.Combine)) }
	if first.Args[0] != second.Args[0] || commutes(first) != commutes(second) || n.walksRow(first) != n.walksRow(second) ||
		ir.PackedSize(slices.Concat(first.Region(ir.Combine).Gives, second.Region(ir.Combine).Gives)) > widest ||
		slices.ContainsFunc(second.Uses(), func(v *ir.Value) bool { return v.Def == first }) {
		return false
	}
	loads := func(function *ir.Region) (count int) {
		for _, in := range function.Instrs {
			if in.Op == ir.Load {
				count++
			}
		}
		return count
	}
	left, right := first.Region(ir.Source), second.Region(ir.Source)
	return loads(sideBySide(ir.NewCopier(n.Scratch()), left, right)) < loads(left)+loads(right)
}
