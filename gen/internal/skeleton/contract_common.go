package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// contractCommon plans a fold whose results all have one operand.
func contractCommon(c Contraction) Plan {
	const sharedBytes, mostWarps, unrolledCost = 32 << 10, 16, 768
	laneBytes := max(c.Left.Bytes*c.Terms, c.Value)
	threads := 32 * min(FloorPow2(sharedBytes/(32*laneBytes)), mostWarps)
	unroll := min(FloorPow2(unrolledCost/max(c.Cost*c.Terms, 1)), 32)
	return Plan{
		Header:  "contract_common.cuh",
		Planner: plan.ContractCommon{LaneBytes: laneBytes, ValueBytes: c.Value},
		Entries: []Entry{{Version: "common", Func: fmt.Sprintf("gg::contract_common<%d>", unroll), Words: 6, Threads: threads, Items: 1}, mergeEntry},
		Sizes:   []Size{partsSize},
	}
}
