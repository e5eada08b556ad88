// Package schedule decides in what order a target runs through the axes of each operation, and
// which of its accesses and loops become vectors, unroll, poll or stay in registers.
//
// It changes no result but the grouping of an operator that commutes. [OrderAxes], [OrderForCaches] and [StageRowLoop]
// rewrite the IR, and a [Launch] only answers a back end's questions. Start reading at [OrderAxes] and [Launch].
package schedule

import (
	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/target"
)

// A Launch holds the decisions on one launch that leave its IR as it is: which accesses move as
// vectors, which loops unroll or poll, and which loads stay in registers. A back end prints them.
type Launch struct {
	in      *ir.Instr
	kernel  *ir.Kernel
	machine target.Machine
	users   map[*ir.Value][]*ir.Instr

	// Invariants holds the values beyond the IR's own that the decisions use. They are the same in every thread.
	Invariants *ir.Builder
	// Polls says that some loop gives up once the call has faulted or been cancelled.
	Polls bool
	// TilesBetweenPolls is set if the skeleton must poll too, as it walks.
	TilesBetweenPolls int
	// TargetRow is how many neighbouring elements a permute adds to neighbouring slots, or nil.
	TargetRow *ir.Value
}

// Launches schedules each launch of a kernel that has been through every pass.
func Launches(k *ir.Kernel, machine target.Machine) map[*ir.Instr]*Launch {
	launches, users := map[*ir.Instr]*Launch{}, k.Body.Users()
	for _, in := range k.Launches() {
		l := &Launch{in: in, kernel: k, machine: machine, users: users, Invariants: k.Scratch()}
		l.Invariants.Pos = in.Pos
		l.TilesBetweenPolls, l.TargetRow = l.pace(), l.targetRow()
		l.Polls = l.TilesBetweenPolls > 0 || ir.Any(in.All(), l.polls)
		launches[in] = l
	}
	return launches
}

// FromHost reports whether host code computes v.
func (l *Launch) FromHost(v *ir.Value) bool {
	return !v.IsConst() && !l.in.Contains(v.Home()) && l.kernel.Body.Contains(v.Home())
}
