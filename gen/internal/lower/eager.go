package lower

import "github.com/gpugen/gpugen/gen/internal/ir"

// eagerFaults returns xs, which stays lazy where plain Go stores it. If an element can fault, it first
// visits every one, so that the fault does not depend on which are read.
func (l *lowerer) eagerFaults(xs *value) *value {
	n := l.size(xs.dims())
	if n.IsInt(0) || xs.wholeArray() != nil {
		return xs
	}
	attempt[abandon](l, func() {
		l.forAll(ir.Thread, n, func(k *ir.Value) {
			// Only what decides a fault is kept, so these reads are no reason to store an array.
			l.place.launch.index = nil
			l.getFlat(xs, k)
		})
		visit := l.Current().Last()
		if visit.OnlyFaults = true; !ir.CanFault(visit.All()) {
			l.raise(abandon{})
		}
	})
	return xs
}

// scanWithFaults is scanRows, with the faults of a scan that a thread leaves lazy.
func (l *lowerer) scanWithFaults(s scan) *value {
	results := l.scanRows(s)
	if inOrder := results.parts[0]; l.place.level != ir.Grid {
		if n := inOrder.dims()[0]; s.fromRight {
			inOrder = l.view(inOrder, l.mirror(s, l.Int(0), n), l.Int(-1), n)
		}
		l.eagerFaults(inOrder)
	}
	return results
}
