package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// MergeSort plans a stable merge sort of rows of at most longest elements, or of segments. A comparison takes lessCost instructions.
func MergeSort(spec Spec, segmented bool, longest int64, lessCost int) (Plan, error) {
	const (
		threads, mostItems = 256, 16
		threadBytes        = 128
		// A thread sorts its own items in unrolled code, with a comparison for each pair of them.
		unrolledCost = 2048
		// declared is the shared memory that gg::merge_sort_tiles declares for each thread.
		declared = 17
	)
	items := min(FloorPow2(threadBytes/spec.Value), mostItems, FloorPow2(unrolledCost/max(spec.Cost, 1)))
	for items > 2 && items*items/2*lessCost > unrolledCost {
		items /= 2
	}
	shared := func() int { return threads * ((items+1)*spec.Value + 8) } // the size of gg::MergeTile::Shared
	for items > 1 && shared()+threads*declared > staticShared {
		items /= 2
	}
	if needed := shared() + threads*declared; needed > staticShared {
		return Plan{}, tooWide("a merge sort", spec.Value, needed)
	}

	entry := func(version string) Entry {
		return Entry{
			Version: version, Func: fmt.Sprintf("gg::merge_sort_%s<%d, %d>", version, threads, items), Words: 5,
			Threads: threads, MinBlocks: 3, Items: items, Shared: shared(),
		}
	}
	p := Plan{Header: "merge_sort.cuh", Planner: plan.MergeSort{ValueBytes: spec.Value, Segmented: segmented}, Entries: []Entry{entry("tiles")}}
	if longest > int64(threads*items) {
		split := Entry{Version: "split", Func: fmt.Sprintf("gg::merge_sort_split<%d>", threads*items), Words: 4, Threads: 64, Items: 1}
		p.Entries = append(p.Entries, split, entry("pass"))
	}
	return p, nil
}
