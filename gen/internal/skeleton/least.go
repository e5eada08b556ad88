package skeleton

import (
	"fmt"
	"math"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Least plans a selection of the least elements of rows, by keys of keyBytes.
func Least(spec Spec, keyBytes int) (Plan, error) {
	const threads, mostThreads, batchBytes, batchCost = 256, 1024, 32, 256
	batch := min(FloorPow2(batchBytes/max(keyBytes, 4)), FloorPow2(batchCost/max(spec.Cost, 1)))
	return Plan{
		Header:  "least.cuh",
		Planner: plan.Least{KeyWords: (keyBytes + 3) / 4},
		Entries: []Entry{
			{Version: "rank", Func: "gg::least_by_rank", Words: 3, Threads: threads, Items: 1},
			{Version: "groups", Func: fmt.Sprintf("gg::least_of_groups<%d>", batch), Words: 4, Threads: threads, Items: batch},
			{Version: "select", Func: fmt.Sprintf("gg::least_select<%d>", batch), Words: 11, Threads: mostThreads, Items: batch},
		},
		Sizes: []Size{
			{Name: "rank_length", Default: 32, Max: 1024},
			{Name: "group_elements", Default: 1 << 17, Max: math.MaxInt32},
			{Name: "block_length", Default: 1 << 15, Min: 1, Max: 1 << 30},
		},
	}, nil
}
