package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Expand plans the making of each segment's elements from its index.
func Expand(s Spec) (Plan, error) {
	// Each element of a pack carries a copy of the search, so packs stay short.
	pack := min(packItems(s.Writes), 4, itemBudget(s, s.Value))
	turns := 16
	if s.Cost >= LoopCost {
		turns = 1
	}
	return Plan{
		Header:  "expand.cuh",
		Planner: plan.Expand{},
		Entries: []Entry{{
			Version: "expand",
			Func:    fmt.Sprintf("gg::expand<%d>", pack),
			Words:   3,
			Threads: wholeWarps(s.Block, 256),
			Items:   pack,
		}},
		Sizes: []Size{{Name: "turns", Default: turns, Min: 1, Max: 1024}},
	}, nil
}
