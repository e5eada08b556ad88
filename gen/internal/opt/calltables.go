package opt

import (
	"math"

	"github.com/gpugen/gpugen/gen/internal/contract"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// storeInvariantCalls computes once the costly functions that a map would repeat along an axis, such as the sines of a position encoding.
// A small map keeps them, since a launch would cost it more.
func storeInvariantCalls(u *Unit) {
	const leastElements = 1 << 20
	stored := false
	for _, launch := range u.Launches() {
		found := contract.InvariantCallIn(u.Kernel, launch)
		if found == nil || !branchOn(u, launch, func(b *ir.Builder) *ir.Value {
			least := b.Size(ir.TunableSize{Name: "calls.min_elements", Default: leastElements, Max: math.MaxInt32})
			return b.Binary(ir.And, b.Binary(ir.Le, least, b.Count(launch)), found.Pays(b, b.Count(launch)))
		}) {
			continue
		}
		for ; found != nil; found = contract.InvariantCallIn(u.Kernel, launch) {
			found.Store()
			ir.Prune(launch.Region(ir.Source))
		}
		u.remark(launch.Pos, "a maths function here is the same along an axis, so a large map computes it once and stores it")
		stored = true
	}
	if stored {
		simplify(u)
	}
}
