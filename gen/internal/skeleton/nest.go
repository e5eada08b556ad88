package skeleton

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Nest plans the version of a nest that keeps each row in registers. A crowded one also reads several arrays that are common to all rows.
func Nest(s Spec, crowded bool) (Plan, error) {
	vector := min(vectorItems(slices.Concat(s.Reads, s.Writes)), s.Items)
	if !s.Warps {
		return nestBlocks(s, vector, crowded), nil
	}
	threads := min(wholeWarps(s.Block, 128), s.Threads)
	subwarps := func(version string, items int) Entry {
		return Entry{
			Version: version,
			Func:    fmt.Sprintf("gg::nest_subwarps<%d, %d, %t, %t>", items, min(vector, items), !s.Commutes, s.Diverges),
			Words:   3,
			Threads: threads,
			Items:   items,
			Shared:  threads * items * s.Spilled,
		}
	}
	const fewItems = 4
	return Plan{
		Header:  "nest.cuh",
		Planner: plan.NestSubwarps{},
		Entries: []Entry{subwarps("short", fewItems), subwarps("subwarps", s.Items)},
		Sizes:   []Size{{Name: "short_row", Default: 4 * fewItems, Min: 0, Max: 32 * fewItems}},
	}, nil
}

func nestBlocks(s Spec, vector int, crowded bool) Plan {
	// Two blocks of this size fit on a multiprocessor with 48 registers for each thread.
	const pairedThreads = 672
	function := func(lean bool) string {
		return fmt.Sprintf("gg::nest_blocks<%d, %d, %t, %t>", s.Items, vector, !s.Commutes, lean)
	}
	entry := Entry{
		Version: "blocks",
		Func:    function(false),
		Words:   1,
		Threads: s.Threads,
		Items:   s.Items,
		Shared:  s.Shared,
	}
	p := Plan{Header: "nest.cuh", Entries: []Entry{entry}}
	planner := plan.NestBlocks{SharedPerThread: s.Items * s.Spilled, Paired: crowded && s.Threads >= pairedThreads && s.Spilled == 0, Stretches: !s.Scans}
	if planner.Paired {
		paired := entry
		paired.Version, paired.Func, paired.Threads, paired.MinBlocks = "paired", function(true), pairedThreads, 2
		p.Entries = append(p.Entries, paired)
	}
	if planner.Stretches {
		entry.Version, entry.Func = "stretches", fmt.Sprintf("gg::nest_stretches<%d, %d, %t>", s.Items, vector, !s.Commutes)
		p.Header, p.Entries = "nest_stretches.cuh", append(p.Entries, entry)
		p.Sizes = []Size{
			{Name: "kept_row", Default: s.Threads * s.Items, Min: 0, Max: s.Threads * s.Items},
			{Name: "stretch_threads", Default: s.Threads / 2, Choices: []int{64, s.Threads / 4, s.Threads / 2, s.Threads}},
		}
	}
	p.Planner = planner
	return p
}
