package skeleton

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Nest plans the version of a nest that keeps each row in registers.
func Nest(s Spec) (Plan, error) {
	pack := min(packItems(slices.Concat(s.Reads, s.Writes)), s.Slots)
	if !s.Warps {
		return Plan{
			Header:  "nest.cuh",
			Planner: plan.NestBlocks{SharedPerThread: s.Slots * s.Shelved},
			Entries: []Entry{{
				Version: "blocks",
				Func:    fmt.Sprintf("gg::nest_blocks<%d, %d, %t>", s.Slots, pack, !s.Commutes),
				Words:   1,
				Threads: s.Threads,
				Items:   s.Slots,
				Shared:  s.Shared,
			}},
		}, nil
	}
	threads := min(wholeWarps(s.Block, 128), s.Threads)
	teams := func(version string, slots int) Entry {
		return Entry{
			Version: version,
			Func:    fmt.Sprintf("gg::nest_teams<%d, %d, %t, %t>", slots, min(pack, slots), !s.Commutes, s.Diverges),
			Words:   3,
			Threads: threads,
			Items:   slots,
			Shared:  threads * slots * s.Shelved,
		}
	}
	const fewSlots = 4
	return Plan{
		Header:  "nest.cuh",
		Planner: plan.NestTeams{},
		Entries: []Entry{teams("short", fewSlots), teams("teams", s.Slots)},
		Sizes:   []Size{{Name: "short_row", Default: 4 * fewSlots, Min: 0, Max: 32 * fewSlots}},
	}, nil
}
