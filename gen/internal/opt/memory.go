package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/memory"
)

func updateInPlace(u *Unit) {
	if memory.DropCopies(u.Kernel) {
		simplify(u)
	}
	for _, copied := range memory.UpdateInPlace(u.Kernel) {
		// The versions of one update share its position.
		if remark := (Remark{copied.Pos, "this update copies its array " + copied.Why}); !slices.Contains(u.Remarks, remark) {
			u.Remarks = append(u.Remarks, remark)
		}
	}
	prune(u.Kernel)
}

func writeIntoResults(u *Unit) {
	memory.WriteIntoResults(u.Kernel)
	prune(u.Kernel)
}

func markLifetimes(u *Unit) { memory.MarkLifetimes(u.Kernel) }

func dropUnusedFields(u *Unit) {
	if memory.DropUnusedFields(u.Kernel) {
		simplify(u)
	}
}
