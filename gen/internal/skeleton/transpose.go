package skeleton

import (
	"fmt"
	"math/bits"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Transpose plans the transpose of each matrix in a batch.
func Transpose(s Spec) (Plan, error) {
	const tileBytes, mostItems, widestTiled = 32 << 10, 16, 128
	if s.Item > widestTiled {
		return Plan{
			Header:  "transpose.cuh",
			Planner: plan.TransposeDirect{},
			Entries: []Entry{{Version: "direct", Func: "gg::transpose_direct", Words: 3, Threads: wholeWarps(s.Block, 128), Items: 1}},
		}, nil
	}
	capacity := FloorPow2(tileBytes / max(s.Item, 1))
	threads := min(FloorPow2(wholeWarps(s.Block, 256)), capacity)
	items := min(capacity/threads, mostItems, itemBudget(s, total(s.Reads)))
	// Longer packs would put the lanes of a warp in one bank.
	pack := min(packItems(s.Reads), packItems(s.Writes), items, 4)
	if len(s.Reads) == 0 {
		// A source that gathers is coalesced only when neighbouring lanes take neighbouring elements.
		pack = 1
	}
	tileShift := bits.TrailingZeros(uint(threads * items))
	return Plan{
		Header:  "transpose.cuh",
		Planner: plan.Transpose{},
		Entries: []Entry{{
			Version: "tiles",
			Func:    fmt.Sprintf("gg::transpose_tiles<%d, %d, %d>", threads, items, pack),
			Words:   5,
			Threads: threads,
			Items:   items,
			Shared:  threads * items * max(s.Item, 1),
		}},
		Sizes: []Size{{Name: "tile_rows", Default: 1 << (tileShift / 2), Choices: powersOfTwoUpTo(threads * items)}},
	}, nil
}

func powersOfTwoUpTo(limit int) []int {
	var powers []int
	for p := 1; p <= limit; p *= 2 {
		powers = append(powers, p)
	}
	return powers
}
