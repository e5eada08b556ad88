package array

import (
	"maps"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// whollyRead returns the lazy arrays of which every element is surely read, unless the kernel faults first.
// The kernel then faults if any element does, so no fault need wait for its reader.
func whollyRead(k *ir.Kernel) map[*ir.Instr]bool {
	whole, users := map[*ir.Instr]bool{}, k.Body.Users()
	for _, delay := range slices.Backward(delaysIn(k)) {
		whole[delay] = slices.ContainsFunc(users[delay.Results[0]], func(read *ir.Instr) bool {
			regions := sureRepetitions(delay, read, whole)
			return regions != nil && nestedSpace(k.Scratch(), regions, read.Args[1:]).enumerates(read.Args[1:], delay.Args)
		})
	}
	return whole
}

// sureRepetitions returns the function regions between a lazy array and a read, outermost first. It returns nil unless all their iterations reach the read.
func sureRepetitions(delay, read *ir.Instr, whole map[*ir.Instr]bool) (regions []*ir.Region) {
	for at := read; ; at = at.Parent.Parent {
		region, holder := at.Parent, at.Parent.Parent
		before := region.Instrs[slices.Index(region.Instrs, delay)+1 : slices.Index(region.Instrs, at)]
		switch {
		case slices.ContainsFunc(before, (*ir.Instr).Escapes):
			return nil
		case region == delay.Parent:
			return regions
		case holder.Op == ir.Scope:
		case whole[holder], slices.Contains([]ir.Op{ir.Map, ir.ForAll, ir.Fold, ir.Scan}, holder.Op) && runsForEveryElement(region):
			regions = slices.Insert(regions, 0, region)
		default:
			return nil
		}
	}
}

// enumerates reports whether an index takes each value within a shape once.
func (s *Space) enumerates(index, shape []*ir.Value) bool {
	if !s.Dense {
		return false
	}
	var used []int
	for i, v := range index {
		m, count := s.MapOf(v), constantTerm(1)
		if m.Offset == nil || !m.Offset.IsInt(0) {
			return false
		}
		axes := m.Axes()
		for _, axis := range slices.Backward(axes) {
			extent := s.Axes[axis].Extent
			// Two negative extents would have the right product.
			if slices.Contains(used, axis) || !maps.Equal(s.expand(m.Strides[axis]), count) || len(axes) > 1 && extent.Range.Low < 0 {
				return false
			}
			used, count = append(used, axis), count.times(s.expand(extent))
		}
		if !maps.Equal(s.expand(shape[i]), count) {
			return false
		}
	}
	return len(used) == len(s.Axes)
}
