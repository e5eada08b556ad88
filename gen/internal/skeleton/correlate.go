package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Correlate plans windows that slide along lines. With across, neighbouring lines are neighbours in memory.
func Correlate(c Contraction, across bool) Plan {
	const heldBytes, instructions, sharedBytes = 256, 256, 34 << 10
	items := FloorPow2(min(16, heldBytes/ir.AlignUp(c.Value+c.Fixed+c.Left.Bytes, 4), instructions/max(c.Cost, 1)))
	lines, groups, slab := 1, 32, 64
	if across {
		lines, groups, slab = 32, 8, 32
	} else {
		items = max(items-1, 1)
	}
	shared := func() int {
		signal := ir.AlignUp((groups*items+slab-1)*lines*max(c.Left.Bytes, 1), 16)
		return max(signal+slab*max(c.Right.Bytes, 1), groups*items*lines*c.Value)
	}
	for shared() > sharedBytes {
		if across && groups > 1 && groups*items > slab {
			groups /= 2
		} else {
			slab /= 2
		}
	}
	return Plan{
		Header:  "correlate.cuh",
		Planner: plan.Correlate{Lines: lines, Stretch: groups * items},
		Entries: []Entry{{
			Version: "windows", Func: fmt.Sprintf("gg::correlate_tiles<%d, %d, %d, %d>", lines, groups, items, slab),
			Words: 4, Threads: lines * groups, Items: items, Shared: shared(),
		}},
	}
}
