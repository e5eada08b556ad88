package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Pieces plans work that the user wrote for a block or a warp.
func Pieces(s Spec) (Plan, error) {
	// So few pieces always get a group each.
	const covered = 1 << 16
	version, threads, groups := "block", s.Threads, 1
	if s.Warps {
		// A multiprocessor holds too few blocks to be filled by single warps.
		groups = clamp(staticShared/max(s.Shared, 1), 1, wholeWarps(s.Block, 128)/32)
		version, threads = "warp", 32*groups
	}
	// A second block computes while the first fills its shared memory. Half the registers must leave room beside what is held.
	const registerFile = 256 << 10
	minBlocks := s.minBlocks()
	if s.Held > 0 && threads*s.Held <= registerFile/2*5/8 && threads <= 256 {
		minBlocks = 2
	}
	p := Plan{
		Header:  "pieces.cuh",
		Planner: plan.Pieces{PerBlock: groups, MostBlocks: covered},
		Entries: []Entry{{
			Version:   version + "s",
			Func:      fmt.Sprintf("gg::%s_pieces<%d, %d, %t>", version, threads, s.Shared, s.Pieces <= covered),
			Words:     1,
			Threads:   threads,
			MinBlocks: minBlocks,
			Items:     1,
			Shared:    groups * s.Shared,
		}},
	}
	if s.Pieces > covered {
		p.Sizes, p.Planner = []Size{{Name: "blocks", Default: 1 << 20, Min: 1, Max: 1<<31 - 1}}, plan.Pieces{PerBlock: groups}
	}
	return p, nil
}
