package skeleton

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// MapPatches plans a map in which a thread takes a vector from each of a few lines. It reports false if a thread cannot take so many elements.
func MapPatches(s Spec) (Plan, bool) {
	// The elements of a patch have much of their work in common, so they may cost more than those of a plain map.
	const mostLines, mostItems, cheap, dearest = 4, 16, 128, 400
	vector, budget := vectorItems(slices.Concat(s.Reads, s.Writes)), min(itemBudget(Spec{}, max(total(s.Reads), s.Value)), mostItems)
	if s.Cost > cheap {
		budget /= 2
	}
	lines := min(budget/vector, mostLines)
	threads := Size{Name: "threads", Default: 128, Choices: []int{64, 128, 256}}
	return Plan{
		Header:  "map_patches.cuh",
		Planner: plan.Map{LeastThreads: slices.Min(threads.Choices)},
		Entries: []Entry{{
			Version: "map",
			Func:    fmt.Sprintf("gg::map_patches<%d, %d>", vector, lines),
			Words:   2,
			Threads: slices.Max(threads.Choices),
			Items:   vector * lines,
			// Left alone, the assembler spends so many registers that too few warps are left to hide the loads.
			MinBlocks: 3,
		}},
		Sizes: []Size{threads},
	}, vector > 1 && lines > 1 && s.Block == 0 && s.Cost <= dearest
}
