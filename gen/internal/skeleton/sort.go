package skeleton

import (
	"errors"
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

const (
	// sortDigits is gg::radix_size. A block has a thread for each digit.
	sortDigits       = 256
	sortThreads      = 256
	sortCountThreads = 256
	// sortItemRegisters is how many registers a thread gives to its elements.
	sortItemRegisters = 26
	sortFloatItems    = 20
)

// Sort plans a stable radix sort by the first field.
func Sort(spec Spec) (Plan, error) {
	if len(spec.Fields) == 0 || spec.Fields[0].Size < 1 || spec.Fields[0].Size > 8 {
		return Plan{}, errors.New("a sort key must be an integer or a float")
	}
	threads, items := sortTile(spec)
	shared := sortShared(threads, items, spec.Value)
	if shared > staticShared {
		return Plan{}, tooWide("a sort", spec.Value, shared)
	}

	counting := stagingFor(spec)
	// Every element adds an unrolled atomic for each byte of its key.
	counting.packs, counting.singles = min(counting.packs, max(16/counting.width, 1)), min(counting.singles, 8)
	reading := stagingFor(spec)
	reading.packs, reading.singles = min(reading.packs, (items+reading.width-1)/reading.width), min(reading.singles, items)

	return Plan{
		Header:  "sort.cuh",
		Planner: plan.Sort{ValueBytes: spec.Value, KeyBytes: spec.Fields[0].Size},
		Entries: []Entry{{
			Version: "count",
			Func:    fmt.Sprintf("gg::sort_count<%d, %v>", sortCountThreads, counting),
			Words:   2,
			Threads: sortCountThreads,
			Items:   max(counting.width*counting.packs, counting.singles),
		}, {
			Version:   "pass",
			Func:      fmt.Sprintf("gg::sort_pass<%d, %d, %v>", threads, items, reading),
			Words:     5,
			Threads:   threads,
			MinBlocks: max(768/threads, 1),
			Items:     items,
			Shared:    shared,
		}},
	}, nil
}

// sortTile picks the largest tile that suits the registers and fits in shared memory, or else the smallest.
func sortTile(spec Spec) (threads, items int) {
	threads = max(wholeWarps(spec.Block, sortThreads), sortDigits)
	for threads > sortDigits && sortShared(threads, 1, spec.Value) > staticShared {
		threads -= 32
	}
	items = max(sortItemRegisters/max((spec.Value+3)/4, len(spec.Fields)), 1)
	if spec.Fields[0].Float {
		// The compiler keeps each key's ordered bits beside it.
		items = min(items, sortFloatItems)
	}
	for items > 1 && sortShared(threads, items, spec.Value) > staticShared {
		items--
	}
	return threads, items
}

// sortShared is the size of gg::SortTile::Shared.
func sortShared(threads, items, valueBytes int) int {
	return threads*items*valueBytes + threads/32*sortDigits*4 + sortDigits*8
}
