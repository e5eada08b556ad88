package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/contract"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// storeInvariants computes once what an element function would repeat along an axis.
func storeInvariants(u *Unit) { storeEach(u, contract.InvariantIn, "a fold or a loop") }

// storeEach stores all that find finds, in the launches that it adds too.
func storeEach(u *Unit, find func(*ir.Kernel, *ir.Instr) *contract.Invariant, what string) {
	stored := false
	for launches := u.Launches(); len(launches) > 0; launches = launches[1:] {
		launch, remarked := launches[0], false
		for found := find(u.Kernel, launch); found != nil; found = find(u.Kernel, launch) {
			if !found.IsModest() && !branchOnRoom(u, launch, found) {
				break
			}
			if launches, stored = append(launches, found.Store()...), true; !remarked {
				u.remark(launch.Pos, "%s here is the same along an axis, so it is computed once and stored", what)
				remarked = true
			}
			// The next search must not take what only this goal used.
			for _, region := range launch.Regions {
				ir.Prune(region)
			}
		}
	}
	if stored {
		simplify(u)
	}
}

// branchOnRoom is branchOn for a table that may be too large. A kernel that has been found short of room gets no further versions.
func branchOnRoom(u *Unit, launch *ir.Instr, found *contract.Invariant) (moved bool) {
	earlier := hostCodeBefore(launch)
	return !array.IsShortOfRoom(u.Kernel, launch) && branchOn(u, launch, func(b *ir.Builder) *ir.Value {
		return found.Pays(b, array.Room(b, largestArray(b, earlier, b.Int(0))))
	})
}

// branchOn moves a launch into a branch that runs only if a table pays, and leaves a copy for the other shapes.
// It reports whether the table ever pays.
func branchOn(u *Unit, launch *ir.Instr, pays func(*ir.Builder) *ir.Value) (moved bool) {
	old, next := launch.Results, launch.Parent.Instrs[slices.Index(launch.Parent.Instrs, launch)+1]
	launch.Remove()
	var results []*ir.Value
	u.InsertBefore(next, func(b *ir.Builder) {
		b.LocateAt(launch)
		results = b.Choose(pays(b), func() []*ir.Value {
			launch.Results, moved = ir.NewCopier(b).Fresh(old), true
			return b.Append(launch).Results
		}, func() []*ir.Value { return b.Duplicate(launch) })
	})
	for i, result := range results {
		ir.Replace(u.Body.All(), old[i], result)
	}
	return moved
}
