package ir

import (
	"slices"
	"strings"
)

// UnequalShapes starts the text of the fault of two arrays that must have one shape.
const UnequalShapes = "shapes differ: "

// unequalCounts starts the text of Reshape's fault.
const unequalCounts = "cannot reshape "

// IsShapeCheck reports whether in is a branch that does nothing but raise the fault of unequal shapes.
func (in *Instr) IsShapeCheck() bool { return in.onlyRaises(UnequalShapes) }

func (in *Instr) onlyRaises(prefix string) bool {
	if in.Op != If {
		return false
	}
	first := in.Regions[0].Instrs[0]
	return first.Op == Fault && strings.HasPrefix(first.Text, prefix)
}

// ShapeChecks returns the shape checks in r and below, in order.
func (r *Region) ShapeChecks() []*Instr {
	return slices.DeleteFunc(slices.Collect(r.All()), func(in *Instr) bool { return !in.IsShapeCheck() })
}

// ReshapedCounts returns the counts of elements that a Reshape has found equal to count before a region runs.
// Unlike a product that a kernel compares itself, these have factors that are not negative and do not overflow.
func ReshapedCounts(count *Value, region *Region) (counts []*Value) {
	for at := region.Parent; at != nil && at.Parent != nil; at = at.Parent.Parent {
		// During InsertBefore, a region ends where at would stand.
		for _, in := range at.Parent.Instrs {
			if in == at {
				break
			}
			if !in.onlyRaises(unequalCounts) || !in.Args[0].Is(Not) || !in.Args[0].Def.Args[0].Is(Eq) {
				continue
			}
			if sides := in.Args[0].Def.Args[0].Def.Args; slices.Contains(sides, count) {
				counts = append(counts, sides[1-slices.Index(sides, count)])
			}
		}
	}
	return counts
}
