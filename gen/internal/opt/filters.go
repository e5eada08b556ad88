package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// fuseFilters takes the last filter first, since that turns it into a fold over the one before.
func fuseFilters(u *Unit) {
	for _, launch := range slices.Backward(u.Launches()) {
		if launch.Op == ir.Filter && array.FuseFilter(u.Kernel, launch) {
			u.remark(launch.Pos, "this filter stores nothing: what reads it skips the elements that it drops")
		}
	}
	simplify(u)
}
